import { listed } from '../../base/wording.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Estimate, type PlanCost, sumOf, unlistedRate } from '../../model/money.ts';
import type { Situation } from '../effects/plan-state.ts';
import { formatEstimate, isWhollyUnknown } from '../report/money.ts';
import type { Session } from '../session.ts';
import { budgetCurrency } from './budget.ts';
import { estimate, rateOfItems, withoutNoise } from './estimate.ts';
import { notesOnFilesystems } from './filesystem-notes.ts';
import { type Forecast, forecast, isTemporary, itemsOnceUp, temporaryClustersOf, temporaryItems } from './forecast.ts';
import { merged } from './items.ts';
import { askPrices } from './prices/fetch.ts';
import { pricesOf, whyUnpriced } from './prices/lookup.ts';
import { budgetWarnings } from './standing.ts';

/** What a plan is likely to cost: each pool gets what is tried first. A plan with no steps may have no listing. */
export async function costOf(
  session: Session,
  { hooks, plan, present, inventory }: Situation,
  isListed: boolean,
): Promise<PlanCost> {
  const { cluster } = plan;
  const warnings = present && !plan.destroys ? await budgetWarnings(session, cluster) : [];
  if (plan.stages.length === 0 && !isListed)
    return { change: sumOf([]), after: unlistedRate.hourly, pricesAsOf: null, notes: [], warnings };

  const bills = forecast(hooks, plan, present ?? cluster, inventory);
  const temporary = temporaryItems(hooks, plan);
  const items = [...bills.after.items, ...bills.change.items, ...temporary];
  const billables = items.map(({ good: billable }) => billable);
  await askPrices(session, cluster.cloud, billables);
  const priceOf = await pricesOf(session, cluster.cloud);
  const change = withoutNoise(rateOfItems(bills.change.items, bills.change.unitemized, priceOf).hourly);
  const after = rateOfItems(bills.after.items, bills.after.unitemized, priceOf).hourly;
  const explains = change.unknown.length > 0 || cluster.template.budget;
  const notes = [
    ...temporaryClustersOf(hooks, plan).flatMap(({ title, cluster: passing }) => {
      const own = itemsOnceUp(passing);
      return own.length > 0 ? `${title} costs ${describeHourly(estimate(own, priceOf))} while it runs.` : [];
    }),
    ...notesOnFilesystems(plan, priceOf),
    ...aboutUncounted(cluster, change, after),
    ...aboutReservations(cluster, bills),
    ...(explains ? (await whyUnpriced(session, cluster.cloud, billables)).slice(0, 1) : []),
  ];
  const { pricesAsOf } = rateOfItems(items, [], priceOf);
  return { change, after, pricesAsOf, notes, warnings, ...(isTemporary(hooks, plan) && { temporary: true }) };
}

function describeHourly(hourly: Estimate): string {
  return isWhollyUnknown(hourly) ? 'an unknown sum' : `an estimated ${formatEstimate(hourly, '/h')}`;
}

function aboutReservations({ template }: Cluster, { before, after }: Forecast): string[] {
  const changed = merged([...after.items, ...before.map((item) => ({ ...item, count: -item.count }))]);
  const pools = template.pools.flatMap(({ name, reservation }) =>
    reservation !== undefined && changed.some(({ pool }) => pool === name) ? name : [],
  );
  if (pools.length === 0) return [];
  return [
    `The reserved nodes of ${listed(pools)} are counted at on-demand prices. The cloud bills a reservation even while no node uses it.`,
  ];
}

function aboutUncounted(cluster: Cluster, change: Estimate, after: Estimate): string[] {
  if (!cluster.template.budget) {
    const unknown = change.unknown.length > 0 ? change.unknown : change.known.length > 0 ? after.unknown : [];
    return unknown.length > 0 ? [`No price is known for ${listed(unknown)}.`] : [];
  }
  const currency = budgetCurrency(cluster);
  const foreign = after.known.filter((money) => money.currency !== currency && money.amount > 0);
  const { unknown } = sumOf([change, after]);
  return [
    ...(unknown.length > 0 ? [`The budget does not count what has no known price: ${listed(unknown)}.`] : []),
    ...(foreign.length > 0
      ? [`The budget is in ${currency}, and does not count ${formatEstimate({ known: foreign, unknown: [] }, '/h')}.`]
      : []),
  ];
}
