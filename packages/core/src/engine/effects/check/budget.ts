import { listed } from '../../../base/wording.ts';
import type { Effects } from '../../../model/effects.ts';
import { exact, type Money } from '../../../model/money.ts';
import { budgetCurrency, counted, isSpent } from '../../cost/budget.ts';
import { formatMoney } from '../../report/money.ts';
import type { CheckLimits } from './limits.ts';

export function checkBudget(effects: Effects, limits: CheckLimits): string | null {
  const { cluster } = limits.plan;
  const { budget } = cluster.template;
  if (!budget) return null;
  const unpriced = checkPriced(effects, limits, budgetCurrency(cluster), 'its budget');
  // A change that lowers or keeps the rate is allowed, so that a cluster over its budget can still be fixed.
  if (unpriced || counted(cluster, effects.cost.after) <= counted(cluster, effects.cost.before)) return unpriced;
  return checkHourly(effects, limits) ?? checkMonthly(effects, limits);
}

/** A limit cannot be kept without each machine's price, in the limit's currency. `limit` is its name in the message. */
function checkPriced({ cost, starts }: Effects, limits: CheckLimits, currency: string, limit: string): string | null {
  const { name, cloud } = limits.plan.cluster;
  const unpriced = cost.machines.filter(({ price }) => price?.currency !== currency);
  if (unpriced.length === 0 || starts.length === 0 || !cost.machines.some(({ added }) => added)) return null;
  return describeUnpriced(unpriced, { name, cloud: cloud.name, currency, whyUnpriced: limits.whyUnpriced }, limit);
}

export function describeUnpriced(
  unpriced: readonly { type: string; price: Money | null }[],
  { name, cloud, currency, whyUnpriced }: { name: string; cloud: string; currency: string; whyUnpriced: string[] },
  limit: string,
): string {
  const types = [...new Set(unpriced.map(({ type }) => type))];
  const other = unpriced.find(({ price }) => price)?.price?.currency;
  const prices = `prices: { ${types.map((type) => `${type}: PRICE`).join(', ')} }`;
  const cause = other
    ? `${limit} is in ${currency}, and ${listed(types)} ${types.length === 1 ? 'is' : 'are'} priced in ${other}`
    : `no price is known for ${listed(types)}, so ${limit} cannot be enforced`;
  const fix = other
    ? `Give the limit in ${other}. Or convert any prices that the config has, and put \`currency: ${currency}\` and \`${prices}\``
    : `Add \`${prices}\``;
  return [
    `${name}: ${cause}. Nothing was changed.`,
    ...whyUnpriced.slice(0, 1),
    `${fix} under clouds.${cloud} in the config, with each PRICE for one hour in ${currency}.`,
  ].join('\n');
}

function adviceToRaise({ plan: { cluster }, isNew }: CheckLimits, key: string): string {
  const { name, template } = cluster;
  const update = `muster up ${template.name}${name === template.name ? '' : ` --name ${name}`} --update`;
  return `raise budget.${key} in the template ${template.name}${isNew ? '' : ` and run \`${update}\``}`;
}

function checkHourly({ cost, starts }: Effects, limits: CheckLimits): string | null {
  const { cluster } = limits.plan;
  const limit = cluster.template.budget?.hourly ?? Infinity;
  const [from, to] = [counted(cluster, cost.before), counted(cluster, cost.after)];
  if (to <= limit) return null;
  const spell = (amount: number): string => formatMoney({ amount, currency: budgetCurrency(cluster) });
  const pools = [...new Set(starts.flatMap(({ pool, sizes }) => (sizes.length > 1 ? pool : [])))];
  const ofCostliestSize = pools.length > 0 ? ` with the most expensive size of ${listed(pools)}` : '';
  const fallingBack = cluster.template.pools.flatMap(({ name, spotFallback }) =>
    spotFallback && starts.some(({ pool }) => pool === name) ? name : [],
  );
  const ofCostliestMarket = fallingBack.length > 0 ? ` if ${listed(fallingBack)} got no spot machines` : '';
  return (
    `${cluster.name} would go from an estimated ${spell(from)} to ${spell(to)} an hour${ofCostliestSize}${ofCostliestMarket}, ` +
    `which is ${spell(exact(to - limit))} over its budget of ${spell(limit)}. Nothing was changed. ` +
    `Ask for less, or ${adviceToRaise(limits, 'hourly')}.`
  );
}

function checkMonthly({ starts, allocates }: Effects, limits: CheckLimits): string | null {
  const { plan, spent, essential } = limits;
  const { cluster } = plan;
  if (!isSpent(cluster, spent)) return null;
  const replaced = new Set<string | null>(starts.flatMap(({ action, nodes }) => (action === 'replace' ? nodes : [])));
  const grows =
    allocates.some(({ node }) => !replaced.has(node)) ||
    starts.some(({ action, nodes }) =>
      action === 'power on' ? nodes.some((node) => !essential.includes(node)) : action !== 'replace',
    );
  if (!grows) return null;
  const spell = (amount: number): string => formatMoney({ amount, currency: budgetCurrency(cluster) });
  const targets = essential.map((node) => `${cluster.name}/${node}`).join(' ');
  const wakes = targets && starts.some(({ action }) => action === 'power on');
  return (
    `${cluster.name} has spent an estimated ${spell(counted(cluster, spent))} this month, of a budget of ` +
    `${spell(cluster.template.budget?.monthly ?? 0)}, and this would raise its rate. Nothing was changed.\n` +
    `Wait for the next month (UTC), or ${adviceToRaise(limits, 'monthly')}.` +
    (wakes ? ` To reach your files, \`muster power on ${targets}\` is still allowed.` : '')
  );
}
