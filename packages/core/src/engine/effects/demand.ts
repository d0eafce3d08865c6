import type { Demand, MachineDemand } from '../../cloud/demand.ts';
import { type Cluster, wantedIn } from '../../model/cluster.ts';
import { type Inventory, type Machine, machinesLeft } from '../../model/inventory.ts';
import { placeOf } from '../../model/names.ts';
import { relaunchSteps } from '../../model/plan.ts';
import { type BilledStep, project } from '../cost/project.ts';
import type { Facts } from '../plan/facts.ts';

/** What these steps would ask of the cloud, from the difference that they make to its listing. */
export function demandOf(facts: Facts, steps: readonly BilledStep[]): Demand {
  const { cluster, inventory } = facts;
  const after = project(facts, steps).inventory;
  const before = new Map(machinesLeft(cluster, inventory.machines).map((machine) => [machine.id, machine]));
  const kept = new Map(after.machines.filter(({ id }) => before.has(id)).map((machine) => [machine.id, machine]));
  const ownSizes = new Set(cluster.wanted.flatMap((node) => (node.sized ? placeOf(node) : [])));
  const hasOwnSize = (machine: Machine): boolean => ownSizes.size > 0 && ownSizes.has(placeOf(machine));

  const starting = new Map<string, { action: MachineDemand['action']; machine: Machine; count: number }>();
  for (const machine of after.machines) {
    const action = startOf(before.get(machine.id), machine);
    if (!action) continue;
    const key = `${action} ${machine.pool} ${machine.type} ${hasOwnSize(machine)}`;
    const group = starting.get(key);
    if (group) group.count++;
    else starting.set(key, { action, machine, count: 1 });
  }
  const machines = [...starting.values()].flatMap(({ action, machine, count }): MachineDemand[] => {
    const pool = cluster.template.pools.find(({ name }) => name === machine.pool);
    if (!pool) return [];
    const ofPool = cluster.resolution.pools.find(({ name }) => name === pool.name)?.types ?? [];
    const types = action === 'launch' && !hasOwnSize(machine) ? ofPool : [machine.type];
    const spare = action === 'launch' ? toleratedIn(cluster, pool.name, steps) : 0;
    return [{ action, pool, types, count, required: Math.max(0, count - spare) }];
  });
  const released = [...before.values()].flatMap((machine) => {
    const action = releaseOf(machine, kept.get(machine.id));
    return action ? { action, machine } : [];
  });
  const hasNetwork = ({ networks }: Inventory): boolean => networks.some(({ clusterId }) => clusterId === cluster.id);
  const network = hasNetwork(after) && !hasNetwork(inventory);
  const filesystems = steps
    .flatMap((step) => (step.kind === 'connect' ? step.filesystems : []))
    .map(({ key, create }) => {
      const found = inventory.volumes?.find((volume) => volume.key === key);
      const { type = null, sizeGb = null } = found ?? create ?? {};
      return { isNew: create !== undefined && !found, type, sizeGb };
    });
  const volumes = growthOfVolumes(inventory, after);
  return { cluster, network, machines, released, volumes, ...(filesystems.length > 0 && { filesystems }) };
}

/** Of a cluster that is started from nothing. */
export function demandOfNew(cluster: Cluster): Demand {
  const launches = relaunchSteps(cluster.wanted).map((step) => ({
    ...step,
    required: cluster.template.pools.find(({ name }) => name === step.pool)?.required ?? null,
  }));
  return demandOf({ cluster, inventory: { machines: [], networks: [] } }, [{ kind: 'prepare' }, ...launches]);
}

const isOff = ({ state }: Machine): boolean => state === 'stopped' || state === 'stopping';

function startOf(before: Machine | undefined, after: Machine): MachineDemand['action'] | undefined {
  if (!before) return 'launch';
  if (isOff(after)) return undefined;
  if (before.type !== after.type) return 'resize';
  return isOff(before) ? 'on' : undefined;
}

function releaseOf(before: Machine, after: Machine | undefined): Demand['released'][number]['action'] | undefined {
  if (!after) return 'remove';
  if (isOff(after)) return isOff(before) ? undefined : 'off';
  return before.type === after.type ? undefined : 'resize';
}

function toleratedIn(cluster: Cluster, pool: string, steps: readonly BilledStep[]): number {
  const [required = null] = steps.flatMap((step) =>
    step.kind === 'launch' && step.pool === pool ? [step.required] : [],
  );
  return required === null ? 0 : Math.max(0, wantedIn(cluster, pool) - required);
}

function growthOfVolumes(before: Inventory, after: Inventory): Demand['volumes'] {
  const sizes = new Map(before.volumes?.map(({ key, sizeGb }) => [key, sizeGb]));
  return (after.volumes ?? [])
    .filter(({ shared }) => !shared)
    .map(({ key, type, sizeGb }) => ({ type, sizeGb: sizeGb - (sizes.get(key) ?? 0), isNew: !sizes.has(key) }))
    .filter(({ sizeGb }) => sizeGb > 0);
}
