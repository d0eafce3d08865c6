import { poolsToDrain, withDraining } from '../../features/drain/plan/draining.ts';
import { withGateway } from '../../features/gateways/plan/extend.ts';
import type { Linking } from '../../features/gateways/plan/link.ts';
import { runsAnsible, withReturn, withSetup, withWaking } from '../../features/setup/plan/setup.ts';
import { withVolumeSteps } from '../../features/volumes/plan/extend.ts';
import { wantedIn } from '../../model/cluster.ts';
import type { Draft } from '../../model/plan.ts';
import { hasSoftware, needsSetup } from '../../model/template.ts';
import { definitionOf } from '../../providers/registry.ts';
import type { Input } from '../commands/command.ts';
import { loadsOf, reachesSchedulers } from '../scheduler-queries.ts';
import type { Session } from '../session.ts';
import type { Facts } from './facts.ts';

// What every plan that starts or stops nodes gains: draining before, and a setup after.

export interface PlanOptions {
  force: boolean;
  setup: boolean;
  eraseShared: boolean;
  deleteVolumes: boolean;
  /** Whether the command brings nodes into use, and so takes up what earlier ones left undone. */
  finishing: boolean;
  /** Whether it also checks a tunnel that the record holds to be sound. */
  thorough?: boolean;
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

export async function extendedPlan(
  session: Session,
  bare: Facts,
  options: PlanOptions,
  planner: (facts: Facts) => Draft,
): Promise<Draft> {
  const first = planner(bare);
  const { template, cloud } = first.cluster;
  const pools = poolsToDrain(first);
  const linking: Linking = {
    setup: options.setup,
    mends: options.thorough ? 'always' : options.finishing ? 'unjoined' : 'never',
  };
  const drains = pools.length > 0 && reachesSchedulers(session, first.cluster);
  const facts = drains ? { ...bare, loads: await loadsOf(session, bare, pools) } : bare;
  let draft = drains ? withDraining(planner(facts), facts, options.force) : first;
  draft = await withGateway(session, await withVolumeSteps(session, draft, facts, options), facts, linking);
  // A simulated node's address may be somebody's real one.
  if (definitionOf(cloud.provider).simulated) {
    const skips = (pools.length > 0 && !drains) || (options.setup && withSetup(first, bare, false) !== first);
    const notes = [...draft.notes, ...(skips ? ['Simulated nodes are neither set up nor drained.'] : [])];
    // It plays a setup that mounts every volume.
    if (options.setup && draft.cluster.unmounted) draft = { ...draft, cluster: { ...draft.cluster, unmounted: [] } };
    return withReturn({ ...(options.finishing ? withWaking(draft, facts, false) : draft), notes });
  }
  if (options.setup) draft = withSetup(draft, facts, options.finishing && draft.scope.pools.length > 0);
  if (options.finishing) {
    const resumes =
      options.setup &&
      needsSetup(template) &&
      (await import('../../features/setup/ansible/check.ts')).hasResume(template);
    draft = withWaking(draft, facts, resumes);
  }
  if (!options.setup && hasSoftware(template) && draft.stages.flat().some(({ kind }) => kind === 'launch')) {
    const { notesOnGroups } = await import('../../features/setup/ansible/check.ts');
    draft = { ...draft, notes: [...draft.notes, ...(await notesOnGroups(template))] };
  }
  return withChecks(session, withReturn(draft));
}

/** Finds what would keep Ansible from running, before any machine is paid for. */
export async function withChecks(session: Session, draft: Draft): Promise<Draft> {
  if (!runsAnsible(draft)) return draft;
  const { checkSetup } = await import('../../features/setup/ansible/check.ts');
  const { template } = draft.cluster;
  // A count on the command line can add a master, or take the only one away.
  const pools = template.pools.map((pool) => ({ ...pool, count: wantedIn(draft.cluster, pool.name) }));
  return { ...draft, notes: [...draft.notes, ...(await checkSetup({ ...template, pools }, session.config().secrets))] };
}
