import { wantedIn } from '../model/cluster.ts';
import type { Draft } from '../model/plan.ts';
import { hasSoftware, needsSetup } from '../model/template.ts';
import { poolsToDrain, withDraining } from '../plan/draining.ts';
import type { Facts } from '../plan/facts.ts';
import type { Linking } from '../plan/link.ts';
import { runsAnsible, withReturn, withSetup, withWaking } from '../plan/setup.ts';
import { definitionOf } from '../providers/registry.ts';
import type { Session } from '../session.ts';
import { loadsOf, reachesSchedulers } from '../setup/drain/sounding.ts';
import type { Input } from './command.ts';
import { withGateway } from './linked.ts';
import { withStock } from './stock.ts';

// What every plan that starts or stops nodes gains: draining before, and a setup after.

export interface Care {
  force: boolean;
  setup: boolean;
  eraseShared: boolean;
  deleteVolumes: boolean;
  /** Whether the command brings nodes into use, and so takes up what earlier ones left undone. */
  finishing: boolean;
  /** Whether it also checks a tunnel that the record holds to be sound. */
  thorough?: boolean;
}

export function careOf(switches: Input['switches'], finishing: boolean): Care {
  return {
    force: switches.has('force'),
    setup: !switches.has('no-setup'),
    eraseShared: switches.has('erase-shared'),
    deleteVolumes: switches.has('delete-volumes'),
    finishing,
  };
}

/** The flags that belong in a plan's command line. */
export function careFlags({ force, setup, eraseShared, deleteVolumes }: Care): string {
  const flags = { force, 'no-setup': !setup, 'erase-shared': eraseShared, 'delete-volumes': deleteVolumes };
  return Object.entries(flags)
    .map(([name, given]) => (given ? ` --${name}` : ''))
    .join('');
}

export async function planWithCare(
  session: Session,
  bare: Facts,
  care: Care,
  planner: (facts: Facts) => Draft,
): Promise<Draft> {
  const first = planner(bare);
  const { template, cloud } = first.cluster;
  const pools = poolsToDrain(first);
  const linking: Linking = {
    setup: care.setup,
    mends: care.thorough ? 'always' : care.finishing ? 'unjoined' : 'never',
  };
  const drains = pools.length > 0 && reachesSchedulers(session, first.cluster);
  const facts = drains ? { ...bare, loads: await loadsOf(session, bare, pools) } : bare;
  let draft = drains ? withDraining(planner(facts), facts, care.force) : first;
  draft = await withGateway(session, await withStock(session, draft, facts, care), facts, linking);
  // A simulated node's address may be somebody's real one.
  if (definitionOf(cloud.provider).simulated) {
    const skips = (pools.length > 0 && !drains) || (care.setup && withSetup(first, bare, false) !== first);
    const notes = [...draft.notes, ...(skips ? ['Simulated nodes are neither set up nor drained.'] : [])];
    // It plays a setup that mounts every volume.
    if (care.setup && draft.cluster.unmounted) draft = { ...draft, cluster: { ...draft.cluster, unmounted: [] } };
    return withReturn({ ...(care.finishing ? withWaking(draft, facts, false) : draft), notes });
  }
  if (care.setup) draft = withSetup(draft, facts, care.finishing && draft.scope.pools.length > 0);
  if (care.finishing) {
    const resumes =
      care.setup && needsSetup(template) && (await import('../setup/ansible/check.ts')).hasResume(template);
    draft = withWaking(draft, facts, resumes);
  }
  if (!care.setup && hasSoftware(template) && draft.stages.flat().some(({ kind }) => kind === 'launch')) {
    const { notesOnGroups } = await import('../setup/ansible/check.ts');
    draft = { ...draft, notes: [...draft.notes, ...(await notesOnGroups(template))] };
  }
  return withChecks(session, withReturn(draft));
}

/** Finds what would keep Ansible from running, before any machine is paid for. */
export async function withChecks(session: Session, draft: Draft): Promise<Draft> {
  if (!runsAnsible(draft)) return draft;
  const { checkSetup } = await import('../setup/ansible/check.ts');
  const { template } = draft.cluster;
  // A count on the command line can add a master, or take the only one away.
  const pools = template.pools.map((pool) => ({ ...pool, count: wantedIn(draft.cluster, pool.name) }));
  return { ...draft, notes: [...draft.notes, ...(await checkSetup({ ...template, pools }, session.config().secrets))] };
}
