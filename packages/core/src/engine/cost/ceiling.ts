import { grouped } from '../../base/grouping.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Estimate, Item, PriceOf } from '../../model/money.ts';
import { mostNodes } from '../../model/names.ts';
import { type Pool, scheduledCountsOf, scheduleOf } from '../../model/template.ts';
import { budgetCurrency, counted } from './budget.ts';
import { estimate } from './estimate.ts';
import { itemsOf, merged } from './items.ts';
import { costliestBy, oneMore, project, type PurchaseChoice, purchasesOf } from './project.ts';

/** The most that a cluster can come to be billed for with nobody asked. */
export interface Ceiling {
  items: Item[];
  /** Less than the items' if an hourly budget stops the policies first. */
  hourly: Estimate;
}

/** What is billed, with each autoscaled pool at its `max` and each that a schedule starts running, at its highest count. */
export function ceilingOf(cluster: Cluster, billed: readonly Item[], priceOf: PriceOf): Ceiling {
  const { template } = cluster;
  const grown = template.pools.flatMap((pool) => {
    const isScheduled = scheduleOf(template, pool.name)?.on.length || scheduledCountsOf(template, pool.name).length;
    // A repair gives a missing node a machine again, but powers on none that is off.
    const mayReplace = pool.repair && billed.some((item) => item.good.kind === 'machine');
    if (!pool.autoscale && !isScheduled && !mayReplace) return [];
    const present = billed.filter((item) => item.pool === pool.name);
    return { pool: pool.name, items: costlier(fullPool(cluster, pool, priceOf), present, priceOf) };
  });
  const items = merged([
    ...billed.filter((item) => !grown.some(({ pool }) => pool === item.pool)),
    ...grown.flatMap((pool) => pool.items),
  ]);
  const { known, unknown } = estimate(items, priceOf);
  const most = Math.max(template.budget?.hourly ?? Infinity, counted(cluster, estimate(billed, priceOf)));
  const capped = known.map(({ amount, currency }) => ({
    amount: currency === budgetCurrency(cluster) ? Math.min(amount, most) : amount,
    currency,
  }));
  return { items, hourly: { known: capped, unknown } };
}

function fullPool(cluster: Cluster, pool: Pool, priceOf: PriceOf): Item[] {
  const oneNode = (type?: string): Item[] => {
    const choose: PurchaseChoice = (_, name, usual) =>
      costliestBy(priceOf)(cluster, name, type === undefined ? usual : purchasesOf(cluster, name, [type]));
    const { inventory } = project({ cluster, inventory: { machines: [], networks: [] } }, [oneMore(pool.name)], choose);
    const volumes = (pool.volumes ?? []).map(({ type: kind, sizeGb }): Item => ({
      good: { kind: 'disk', type: kind, sizeGb },
      pool: pool.name,
      count: 1,
    }));
    return [...itemsOf(cluster, inventory), ...volumes];
  };
  const times = (items: Item[], count: number): Item[] => items.map((item) => ({ ...item, count: item.count * count }));
  const usual = oneNode();
  const wanted = cluster.wanted.filter((node) => node.pool === pool.name);
  const counts = scheduledCountsOf(cluster.template, pool.name).map(({ count }) => count);
  const most = pool.autoscale ? (pool.max ?? mostNodes) : Math.max(0, ...counts);
  const room = Math.max(0, most - wanted.length);
  return merged([
    ...[...grouped(wanted, ({ sized }) => sized?.type ?? '').values()].flatMap((nodes) => {
      const own = oneNode(nodes[0].sized?.type);
      // Autoscaling may put a node of the pool's size in the place of one that has its own.
      return times(pool.autoscale ? costlier(usual, own, priceOf) : own, nodes.length);
    }),
    ...times(usual, room),
  ]);
}

/** A machine with no price could cost anything. */
function costlier(first: Item[], second: Item[], priceOf: PriceOf): Item[] {
  const rateOf = (items: Item[]): number =>
    items.reduce(
      (sum, { good: billable, count }) =>
        sum + count * (priceOf(billable)?.amount ?? (billable.kind === 'machine' ? Infinity : 0)),
      0,
    );
  return rateOf(first) >= rateOf(second) ? first : second;
}
