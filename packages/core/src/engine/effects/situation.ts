import { asyncFilter } from '../../base/promises.ts';
import { type Cluster, type NodeRef } from '../../model/cluster.ts';
import { type Inventory, type Machine, machinesLeft } from '../../model/inventory.ts';
import { entriesAbout } from '../../model/journal.ts';
import { placeOf } from '../../model/names.ts';
import { nodesOf } from '../../model/node.ts';
import { hasStep, hasWork, type Plan, type Step } from '../../model/plan.ts';
import { mayHaveFilesystems } from '../../model/volume.ts';
import { leaseOf } from '../../store/snapshot.ts';
import { withCurrentCloud } from '../clouds.ts';
import { noteUsage } from '../cost/ledger/ledger.ts';
import { billedSteps } from '../cost/forecast.ts';
import { stepDefinition } from '../hooks.ts';
import { type Launch, patienceFor, unsettledLaunches } from '../runner/settle.ts';
import type { CommandSession, Session } from '../session.ts';
import { stale } from '../stale.ts';
import type { Proposal } from '../start.ts';
import { recordedNames } from '../watch/unadopted.ts';
import { isSpendingLimited } from './limited.ts';
import type { Situation } from './plan-state.ts';

/** Looks up what a plan's steps touch. It asks the cloud only for what `listing` lacks, or what `isFinal` puts in doubt. */
export async function lookUp(
  session: CommandSession,
  { plan, resume }: Proposal,
  listing: Inventory | undefined,
  isFinal: boolean,
): Promise<Situation> {
  const { store, clock } = session;
  const { present, cluster, lease } = recordsOf(session, { plan, resume });
  const launches = await launchesInDoubt(session, { ...plan, cluster }, present);
  const [inventory, backups] = await Promise.all([
    listInventory(session, { plan: { ...plan, cluster }, resume }, present, listing, isFinal, launches),
    listBackups(session, cluster, plan.stages.flat()),
  ]);
  const others = [...(inventory.volumes ?? []), ...backups.backups].filter(({ clusterId }) => clusterId !== cluster.id);
  const names = others.length > 0 ? recordedNames(session.snapshot) : new Map<string, string>();
  const owners = new Map(others.map(({ clusterId, clusterName }) => [clusterId, names.get(clusterId) ?? clusterName]));
  const held = new Map(await asyncFilter([...owners], async ([id]) => names.has(id) || (await store.hasHeld(id))));
  const hooks = await session.registry.hooks();
  return {
    hooks,
    plan: { ...plan, cluster },
    resume,
    present,
    inventory,
    launching: launches.flatMap(nodesIn),
    ...backups,
    held,
    lease,
    now: clock.now(),
  };
}

/** What the store says now of a plan's cluster. `cluster` is the record that the plan would leave. */
export function recordsOf(
  { snapshot, config }: CommandSession,
  { plan, resume }: Proposal,
): Pick<Situation, 'present' | 'lease'> & { cluster: Cluster } {
  const { clouds } = config();
  const found = plan.recordless ? null : snapshot.clusters.get(plan.cluster.name);
  const present = found?.id === plan.cluster.id ? withCurrentCloud(found, clouds) : null;
  const cluster = (resume && present) || withCurrentCloud(plan.cluster, clouds);
  // A damaged lease must not keep its cluster from being stopped. A plan that rests on it has reported it.
  const lease = present && snapshot.leases.inspect(present.id)?.record ? leaseOf(snapshot, present) : null;
  return { present, cluster, lease };
}

async function listInventory(
  session: Session,
  { plan, resume }: Proposal,
  present: Cluster | null,
  listing: Inventory | undefined,
  isFinal: boolean,
  launches: readonly Launch[],
): Promise<Inventory> {
  const { clouds } = session;
  const { stages, cluster, scope } = plan;
  const steps = stages.flat();
  // A resume replaces what its pools have lost, even if its plan only set a lease.
  const recounts = resume && hasWork(plan) && scope.pools.length > 0;
  const hooks = await session.registry.hooks();
  const isListable = present && (recounts || steps.some((step) => !stepDefinition(hooks, step).needsNoListing));
  const first = listing ?? (isListable ? await clouds.inventory(present) : { machines: [], networks: [] });
  const inventory =
    (isFinal || resume) && isListable ? await confirmListing(session, plan, present, first, launches) : first;
  if (present && inventory !== first) await noteUsage(session, present, inventory, session.clock.now());
  // The plan took a node whose removal is unfinished to have gone, and would forget it.
  const turnedUp = inventory === first || resume ? [] : machinesLeft(cluster, inventory.machines);
  if (present?.dropped?.length && nodesOf(present, turnedUp).some(({ stray }) => stray))
    throw stale(plan, `Plan ${plan.id} is stale: ${cluster.name} has machines that its listing left out.`);
  const namesVolumes = steps
    .flatMap((step): { key: string; create?: unknown }[] =>
      step.kind === 'volume'
        ? [step]
        : step.kind === 'equip' || step.kind === 'discard'
          ? step.volumes
          : step.kind === 'connect'
            ? step.filesystems
            : [],
    )
    .some(({ create }) => !create);
  const hasFilesystems = mayHaveFilesystems(cluster);
  const gainsFilesystems = hasFilesystems && !(present && mayHaveFilesystems(present));
  if ((inventory.volumes && !gainsFilesystems) || !namesVolumes) return inventory;
  return { ...inventory, volumes: await (await clouds.volumes(cluster.cloud, hasFilesystems)).list() };
}

/**
 * The launches whose machines the last operation never saw listed. Only its journal records them. They matter to a plan
 * that takes nodes down, and to one whose cost is held to a limit.
 */
async function launchesInDoubt(
  { store, registry, member }: Session,
  plan: Plan,
  present: Cluster | null,
): Promise<Launch[]> {
  if (!present?.lastOperation) return [];
  const isLimited = isSpendingLimited(plan.cluster, member) && billedSteps(await registry.hooks(), plan).length > 0;
  if (!takesDown(plan) && !isLimited) return [];
  // A journal that cannot be read must not keep its cluster from being stopped.
  const history = await store.entriesOf(present.lastOperation).catch(() => []);
  return unsettledLaunches(entriesAbout(present, history));
}

function takesDown(plan: Plan): boolean {
  return plan.destroys === true || hasStep(plan, 'remove') || hasStep(plan, 'power');
}

function nodesIn({ batch: { pool, numbers } }: Launch): NodeRef[] {
  return numbers.map((number) => ({ pool, number }));
}

/**
 * A runner acts on the machines that turn up late, so the last check must wait for them too: for any at all in a cluster
 * that may have some, and for each of `launches`. So must the planning of a resume, which has no facts to go stale.
 */
async function confirmListing(
  { clouds, clock }: Session,
  plan: Plan,
  cluster: Cluster,
  first: Inventory,
  launches: readonly Launch[],
): Promise<Inventory> {
  const provider = await clouds.open(cluster.cloud);
  const { lagMs, pollMs } = provider.traits;
  const open = launches.filter(({ inDoubt, accepted }) => inDoubt || accepted.length > 0);
  // For its cost alone, no plan waits for a launch that a runner would have given up on.
  const awaited = open
    .filter(({ at, accepted }) => takesDown(plan) || clock.now() <= at + patienceFor(accepted.length > 0, lagMs))
    .flatMap(nodesIn);
  const isInDoubt = (machines: readonly Machine[]): boolean => {
    if (machines.length === 0 && (cluster.populated || open.length > 0)) return true;
    if (awaited.length === 0) return false;
    // The machine that one replaces may still be listed in its place.
    const listed = new Set(machines.flatMap((machine) => (machine.state === 'gone' ? [] : placeOf(machine))));
    return awaited.some((node) => !listed.has(placeOf(node)));
  };
  let fullest = first;
  for (const since = clock.now(); isInDoubt(fullest.machines) && clock.now() - since < lagMs;) {
    await clock.sleep(pollMs);
    const machines = await provider.machines(cluster);
    if (machines.length > fullest.machines.length || !isInDoubt(machines)) fullest = { ...first, machines };
  }
  return fullest;
}

async function listBackups(
  { clouds }: Session,
  { cloud }: Cluster,
  steps: readonly Step[],
): Promise<Pick<Situation, 'backups' | 'backupsAreBound'>> {
  const reads = steps.some((step) => step.kind === 'volume' && (step.create?.fromBackup ?? step.restore));
  if (!reads && !steps.some(({ kind }) => kind === 'discard')) return { backups: [], backupsAreBound: false };
  const volumes = await clouds.volumes(cloud);
  const backupsAreBound = volumes.traits.backups === 'bound';
  return { backups: reads || backupsAreBound ? await volumes.backups() : [], backupsAreBound };
}
