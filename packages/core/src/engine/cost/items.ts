import { addTo } from '../../base/grouping.ts';
import type { Cluster } from '../../model/cluster.ts';
import { gatewayPool } from '../../model/gateway.ts';
import { type Inventory, type Machine, machinesLeft, type NetworkStack } from '../../model/inventory.ts';
import { hubSettings } from '../../model/link.ts';
import type { Billable, Item } from '../../model/money.ts';
import { placeOf } from '../../model/names.ts';
import type { Pool } from '../../model/template.ts';
import { isOwnVolume, type Volume } from '../../model/volume.ts';
import { definitionOf } from '../../providers/registry.ts';
import { windowsPoolsOf } from './windows.ts';

/** Machines that are billed alike, so that a large pool is worked out once. */
interface MachineGroup {
  machine: Machine;
  /** As it was when they were launched. */
  pool: Pool | undefined;
  size: string;
  ownSize: string | undefined;
  windows: boolean;
  count: number;
}

/** What a cluster is billed for now, as far as can be told. `unitemizedOf` names the rest. */
export function itemsOf(cluster: Cluster, inventory: Inventory): Item[] {
  const machines = machinesLeft(cluster, inventory.machines);
  const volumes = (inventory.volumes ?? []).filter((volume) => isOwnVolume(volume, cluster));
  const held = new Set(volumes.map(({ machineId }) => machineId));
  const holders = machines.filter(({ id }) => held.has(id));
  const pools = new Map<string | null, string>(holders.map(({ id, pool }) => [id, pool]));
  const network = inventory.networks.find(({ clusterId }) => clusterId === cluster.id);
  return merged([
    ...batchesOf(cluster, machines).flatMap((batch) =>
      billablesOf(cluster, batch).map((billable) => ({ good: billable, pool: batch.machine.pool, count: batch.count })),
    ),
    ...volumes.map((volume) => ({ ...volumeItem(volume), pool: pools.get(volume.machineId) ?? null })),
    ...(network ? networkBillables(cluster, network) : []).map((billable) => ({
      good: billable,
      pool: null,
      count: 1,
    })),
  ]);
}

export function volumeItem({ type, sizeGb, shared }: Volume): Item {
  return shared
    ? { good: { kind: 'filesystem', type }, pool: null, count: sizeGb }
    : { good: { kind: 'disk', type, sizeGb }, pool: null, count: 1 };
}

/** Words for what may be billed and is in no listing. Only a template tells of disks and of the network. */
export function unitemizedOf({ stack, adoptedFrom }: Cluster): string[] {
  if (stack) return ["the stack's other resources"];
  return adoptedFrom === 'machines' ? ['disks', 'the network'] : [];
}

/** One item for each billable resource and pool, without those that come to nothing. */
export function merged(items: readonly Item[]): Item[] {
  const sums = new Map<string, Item>();
  for (const item of items) {
    const key = JSON.stringify([item.pool, item.good]);
    sums.set(key, { ...item, count: item.count + (sums.get(key)?.count ?? 0) });
  }
  return [...sums.values()].filter(({ count }) => count !== 0);
}

function isOff({ state, stillBilled }: Machine): boolean {
  return (state === 'stopped' || state === 'stopping') && stillBilled !== true;
}

function areAlike(a: Machine, b: Machine): boolean {
  return (
    a.type === b.type &&
    a.zone === b.zone &&
    a.market === b.market &&
    isOff(a) === isOff(b) &&
    !a.publicIp === !b.publicIp
  );
}

function batchesOf(cluster: Cluster, machines: readonly Machine[]): MachineGroup[] {
  const { template, resolution, wanted, earlier = [] } = cluster;
  const windowsPools = windowsPoolsOf(cluster, machines);
  // A pool that was made from a listing alone may hold machines of any system.
  const hasImages = unitemizedOf(cluster).length === 0;
  const launchedAs = new Map(earlier.flatMap(({ pool, ids }) => ids.map((id) => [id, pool])));
  const present = new Map(template.pools.map((pool) => [pool.name, pool]));
  const ownSizes = new Map(wanted.filter(({ sized }) => sized).map((node) => [placeOf(node), node.sized]));
  const byPool = new Map<string, MachineGroup[]>();
  for (const machine of machines) {
    const { id, type } = machine;
    const sized = ownSizes.size > 0 ? ownSizes.get(placeOf(machine)) : undefined;
    const ownSize = sized?.type === type ? sized.size : undefined;
    const pool = launchedAs.get(id) ?? present.get(machine.pool);
    const hasPoolsImage = hasImages && pool?.image === present.get(machine.pool)?.image;
    const windows = machine.windows === true || (hasPoolsImage && windowsPools.has(machine.pool));
    const batch = byPool
      .get(machine.pool)
      ?.find(
        (other) =>
          other.pool === pool &&
          other.ownSize === ownSize &&
          other.windows === windows &&
          areAlike(other.machine, machine),
      );
    if (batch) {
      batch.count++;
      continue;
    }
    const types = resolution.pools.find(({ name }) => name === machine.pool)?.types ?? [];
    const size = ownSize ?? present.get(machine.pool)?.sizes[types.indexOf(type)] ?? type;
    addTo(byPool, machine.pool, { machine, pool, size, ownSize, windows, count: 1 });
  }
  return [...byPool.values()].flat();
}

function billablesOf(cluster: Cluster, { machine, pool, size, windows }: MachineGroup): Billable[] {
  const { charges, billing } = definitionOf(cluster.cloud.provider);
  const hasTemplate = unitemizedOf(cluster).length === 0;
  const off = isOff(machine);
  const spot = machine.market ? machine.market === 'spot' : (pool?.spot ?? false);
  const billables: Billable[] = [];
  // Only a spot price differs by zone.
  if (!off || charges.billsStopped(cluster.cloud, pool))
    billables.push({
      kind: 'machine',
      type: machine.type,
      size,
      spot,
      zone: spot ? machine.zone : null,
      ...(windows && { windows }),
    });
  const sizeGb = pool?.disk.sizeGb ?? (windows ? billing?.windowsDiskGb : null) ?? null;
  if (hasTemplate) billables.push({ kind: 'disk', type: pool?.disk.type ?? null, sizeGb });
  const isPublic = machine.publicIp !== null || (hasTemplate && pool?.publicIp === true);
  const hasHubAddress = machine.pool === gatewayPool && hubSettings(cluster) !== undefined;
  const isCharged = charges.addresses === 'until removed' || (charges.addresses === 'while running' && !off);
  if (isPublic && isCharged && !hasHubAddress) billables.push({ kind: 'address' });
  return billables;
}

function networkBillables(cluster: Cluster, { natDeleted }: NetworkStack): Billable[] {
  const nat: Billable[] = [{ kind: 'nat' }, { kind: 'address' }];
  const hub: Billable[] = [{ kind: 'address' }];
  return [
    ...(definitionOf(cluster.cloud.provider).charges.billsNat(cluster) && !natDeleted ? nat : []),
    ...(hubSettings(cluster) ? hub : []),
  ];
}
