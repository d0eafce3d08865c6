import type { Proposal } from '../apply/start.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Inventory } from '../model/inventory.ts';
import type { Plan, Step } from '../model/plan.ts';
import { withCurrentCloud } from '../providers/clouds.ts';
import type { Session } from '../session.ts';
import { leaseOf } from '../store/leases.ts';
import { recordedNames } from '../watch/unadopted.ts';
import type { Situation } from './scene.ts';

/** Looks up what a plan's steps touch. It asks the cloud only for what `listing` lacks. */
export async function lookUp(session: Session, { plan, resume }: Proposal, listing?: Inventory): Promise<Situation> {
  const { store, clock } = session;
  const { present, cluster, lease } = recordsOf(session, { plan, resume });
  const [inventory, backups] = await Promise.all([
    listInventory(session, { ...plan, cluster }, present, listing),
    listBackups(session, cluster, plan.stages.flat()),
  ]);
  const others = [...(inventory.volumes ?? []), ...backups.backups].filter(({ clusterId }) => clusterId !== cluster.id);
  const names = others.length > 0 ? recordedNames(store) : new Map<string, string>();
  const held = new Map(
    others.flatMap(({ clusterId: id, clusterName }) =>
      names.has(id) || store.hasHeld(id) ? [[id, names.get(id) ?? clusterName] as const] : [],
    ),
  );
  return { plan: { ...plan, cluster }, resume, present, inventory, ...backups, held, lease, now: clock.now() };
}

/** What the store says now of a plan's cluster. `cluster` is the record that the plan would leave. */
export function recordsOf(
  { store, config }: Session,
  { plan, resume }: Proposal,
): Pick<Situation, 'present' | 'lease'> & { cluster: Cluster } {
  const { clouds } = config();
  const found = plan.recordless ? null : store.clusters.get(plan.cluster.name);
  const present = found?.id === plan.cluster.id ? withCurrentCloud(found, clouds) : null;
  const cluster = (resume && present) || withCurrentCloud(plan.cluster, clouds);
  // A damaged lease must not keep its cluster from being stopped. A plan that rests on it has reported it.
  const lease = present && store.leases.inspect(present.id)?.record ? leaseOf(store, present) : null;
  return { present, cluster, lease };
}

async function listInventory(
  { clouds }: Session,
  { stages, cluster }: Plan,
  present: Cluster | null,
  listing: Inventory | undefined,
): Promise<Inventory> {
  const steps = stages.flat();
  const isListable = present && steps.some(({ kind }) => kind !== 'deploy');
  const inventory = listing ?? (isListable ? await clouds.inventory(present) : { machines: [], networks: [] });
  const namesVolumes = steps
    .flatMap((step): { key: string; create?: unknown }[] =>
      step.kind === 'volume' ? [step] : step.kind === 'equip' || step.kind === 'discard' ? step.volumes : [],
    )
    .some(({ create }) => !create);
  if (inventory.volumes || !namesVolumes) return inventory;
  return { ...inventory, volumes: await (await clouds.volumes(cluster.cloud)).list() };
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
