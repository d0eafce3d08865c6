import { grouped } from '../../../base/grouping.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { type Inventory, type Machine, machinesLeft } from '../../../model/inventory.ts';
import type { Item, PriceOf } from '../../../model/money.ts';
import type { Holding, LedgerLine } from '../../../model/usage.ts';
import type { Volume } from '../../../model/volume.ts';
import { itemsOf, unitemizedOf } from '../items.ts';
import { type Claims, Owners } from './owners.ts';

/** As much of an inventory as has been listed. */
export type PartialInventory = { [Part in keyof Inventory]?: Inventory[Part] | undefined };

export interface UsageChange {
  usage: Omit<LedgerLine, 'at'>;
  /** The machines that the line before knew nothing of. */
  newcomers: Machine[];
}

const nothing: Inventory = { machines: [], networks: [] };

/** The line that follows `last`, or null if it would say the same. What no command claims is the cluster's creator's. */
export function nextUsage(
  cluster: Cluster,
  last: LedgerLine | undefined,
  observed: PartialInventory,
  claims: Claims | null,
  priceOf: PriceOf,
): UsageChange | null {
  const machines = machinesLeft(cluster, observed.machines ?? []);
  const owners = new Owners(last?.owners ?? []);
  const newcomers = machines.filter((machine) => owners.of(machine) === undefined);
  const ownerOf = (machine?: Machine): string =>
    (machine && (claims?.claimantOf(machine) ?? owners.of(machine))) ?? cluster.createdBy;
  const moved = machines.filter((machine) => ownerOf(machine) !== owners.of(machine));
  for (const machine of moved) owners.set(machine, ownerOf(machine));

  const hold = (from: Holding['from'], actor: string, items: Item[]): Holding[] =>
    items.map((item) => ({ ...item, from, actor, price: priceOf(item.good) }));
  const holdings = [
    ...(last?.holdings.filter(({ from }) => observed[from] === undefined) ?? []),
    ...[...grouped(machines, ownerOf)].flatMap(([actor, theirs]) =>
      hold('machines', actor, itemsOf(cluster, { ...nothing, machines: theirs })),
    ),
    ...hold('networks', cluster.createdBy, itemsOf(cluster, { ...nothing, networks: observed.networks ?? [] })),
    ...volumeItems(cluster, observed.volumes ?? [], machines, ownerOf).flatMap(([actor, items]) =>
      hold('volumes', actor, items),
    ),
  ];
  if (last?.name === cluster.name && moved.length === 0 && isSame(last.holdings, holdings)) return null;

  const { prices: _, ...cloud } = cluster.cloud;
  const among = observed.machines ? owners.among(cluster, machines) : (last?.owners ?? []);
  return { newcomers, usage: { name: cluster.name, cloud, holdings, untold: unitemizedOf(cluster), owners: among } };
}

/** A volume goes with the node that it is attached to. */
function volumeItems(
  cluster: Cluster,
  volumes: readonly Volume[],
  machines: readonly Machine[],
  ownerOf: (machine?: Machine) => string,
): [actor: string, Item[]][] {
  const byId = new Map<string | null, Machine>(volumes.length > 0 ? machines.map((one) => [one.id, one]) : []);
  const own = volumes.filter(({ clusterId }) => clusterId === cluster.id);
  return [...grouped(own, ({ machineId }) => ownerOf(byId.get(machineId)))].map(([actor, theirs]) => [
    actor,
    [...grouped(theirs, ({ machineId }) => byId.get(machineId)?.pool ?? null)].flatMap(([pool, alike]) =>
      itemsOf(cluster, { ...nothing, volumes: alike }).map((item) => ({ ...item, pool })),
    ),
  ]);
}

/** A new price is a change. A price that this writer happens to lack is not. */
function isSame(before: readonly Holding[], after: readonly Holding[]): boolean {
  const keyOf = ({ from, actor, pool, count, good: billable }: Holding): string =>
    JSON.stringify([from, actor, pool, count, Object.entries(billable).toSorted(([a], [b]) => a.localeCompare(b))]);
  const earlier = new Map(before.map((holding) => [keyOf(holding), holding.price]));
  return (
    before.length === after.length &&
    after.every((holding) => {
      const [old, { price }] = [earlier.get(keyOf(holding)), holding];
      return old !== undefined && (!price || (old?.amount === price.amount && old.currency === price.currency));
    })
  );
}
