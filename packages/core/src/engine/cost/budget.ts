import type { Cluster } from '../../model/cluster.ts';
import type { Inventory } from '../../model/inventory.ts';
import { amountIn, type Estimate, exact, type Item, type PriceOf } from '../../model/money.ts';
import type { Notice } from '../../model/policy.ts';
import { formatMoney } from '../report/money.ts';
import { estimate } from './estimate.ts';
import { itemsOf } from './items.ts';
import { currencyOf } from './prices/lookup.ts';
import { costliestBy, oneMore, project } from './project.ts';

/** The percentages of the monthly sum that are warned of, the highest first. */
const shares = [100, 80, 50];

export function budgetCurrency({ template, cloud }: Pick<Cluster, 'template' | 'cloud'>): string {
  return template.budget?.currency ?? currencyOf(cloud);
}

/** The part of an estimate that a cluster's budget counts. */
export function counted(cluster: Cluster, sum: Estimate): number {
  return exact(amountIn(sum, budgetCurrency(cluster)));
}

export function isSpent(cluster: Cluster, spent: Estimate): boolean {
  return counted(cluster, spent) >= (cluster.template.budget?.monthly ?? Infinity);
}

/** How many more nodes of a pool the hourly budget has room for, at its most expensive size. Infinity with no budget, or if it counts none of their price. */
export function affordable(cluster: Cluster, inventory: Inventory, pool: string, priceOf: PriceOf): number {
  const limit = cluster.template.budget?.hourly;
  if (limit === undefined) return Infinity;
  const rate = (items: Item[]): number => counted(cluster, estimate(items, priceOf));
  const { machines } = project({ cluster, inventory }, [oneMore(pool)], costliestBy(priceOf)).inventory;
  const volumes = cluster.template.pools.find(({ name }) => name === pool)?.volumes ?? [];
  const each = rate([
    ...itemsOf(cluster, { machines: machines.slice(-1), networks: [] }),
    ...volumes.map(({ type, sizeGb }): Item => ({ good: { kind: 'disk', type, sizeGb }, pool, count: 1 })),
  ]);
  if (each === 0) return Infinity;
  const now = rate(itemsOf(cluster, inventory));
  const most = Math.round((limit - now) / each);
  return Math.max(0, exact(now + most * each) <= limit ? most : most - 1);
}

/** Of the highest share of the monthly sum that `spent` has reached in the calendar month, by UTC. */
export function budgetNotices(cluster: Cluster, spent: Estimate, now: number): Notice[] {
  const limit = cluster.template.budget?.monthly;
  const amount = counted(cluster, spent);
  if (limit === undefined || amount === 0) return [];
  const share = shares.find((percent) => amount >= exact((limit * percent) / 100));
  if (share === undefined) return [];
  const currency = budgetCurrency(cluster);
  const isPart = spent.unknown.length > 0 || spent.known.length > 1;
  const text =
    `${cluster.name} has used ${share === 100 ? 'all' : `${share}%`} of its monthly budget of ${formatMoney({ amount: limit, currency })}: ` +
    `an estimated ${formatMoney({ amount, currency })} so far${isPart ? ', and more that is not counted' : ''}.`;
  return [{ key: `budget ${new Date(now).toISOString().slice(0, 7)} ${share}`, kind: 'budget', text }];
}
