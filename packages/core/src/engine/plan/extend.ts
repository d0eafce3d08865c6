import type { Draft } from '../../model/plan.ts';
import type { Input } from '../commands/command.ts';
import type { CommandSession } from '../session.ts';
import type { Facts } from './facts.ts';

// Features extend every plan that starts or stops nodes.

export interface PlanOptions {
  force: boolean;
  setup: boolean;
  eraseShared: boolean;
  deleteVolumes: boolean;
  /** Whether the command brings nodes into use, and so takes up what earlier ones left undone. */
  finishing: boolean;
  /** Whether it also checks a tunnel that the record holds to be sound. */
  thorough?: boolean;
  /** Whether it builds the images of pools with `prebuild`, as only `up` does. */
  prebuilds?: boolean;
  /** Whether it makes the file systems that the cluster lacks, and lets go of those that were dropped, as only `up` does. */
  makesFilesystems?: boolean;
}

export function planOptionsOf(switches: Input['switches'], finishing: boolean): PlanOptions {
  return {
    force: switches.has('force'),
    setup: !switches.has('no-setup'),
    eraseShared: switches.has('erase-shared'),
    deleteVolumes: switches.has('delete-volumes'),
    finishing,
  };
}

/** The flags that belong in a plan's command line. */
export function optionFlags({ force, setup, eraseShared, deleteVolumes }: PlanOptions): string {
  const flags = { force, 'no-setup': !setup, 'erase-shared': eraseShared, 'delete-volumes': deleteVolumes };
  return Object.entries(flags)
    .map(([name, given]) => (given ? ` --${name}` : ''))
    .join('');
}

const phases = ['drain', 'storage', 'network', 'software', 'access'] as const;

/** Each phase sees the steps that the earlier ones have added. */
export type PlanPhase = (typeof phases)[number];

export interface Planning {
  session: CommandSession;
  facts: Facts;
  options: PlanOptions;
  /** The command's own planner, for a feature that has more facts for it, and its first draft. */
  planner: (facts: Facts) => Draft;
  first: Draft;
}

export async function extendedPlan(
  session: CommandSession,
  facts: Facts,
  options: PlanOptions,
  planner: Planning['planner'],
  due: readonly PlanPhase[] = phases,
): Promise<Draft> {
  const hooks = await session.registry.hooks();
  const planning = { session, facts, options, planner, first: planner(facts) };
  let draft = planning.first;
  for (const extend of due.flatMap((phase) => hooks.flatMap(({ extendPlan }) => extendPlan?.[phase] ?? [])))
    draft = await extend(draft, planning);
  return draft;
}
