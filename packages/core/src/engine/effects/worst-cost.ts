import type { WorstCost } from '../../model/effects.ts';
import { isReplaceable } from '../../model/failed-nodes.ts';
import type { Billable, PriceOf } from '../../model/money.ts';
import { leaseChangeOf, type Step } from '../../model/plan.ts';
import { estimate, rateOfItems, withoutNoise } from '../cost/estimate.ts';
import { billAfterLease, forecast, type Forecast, temporaryItems } from '../cost/forecast.ts';
import { costliestBy } from '../cost/project.ts';
import { savesWhenOff } from '../plan/stopping.ts';
import type { PlanState, Situation } from './plan-state.ts';

/** Each pool gets its most expensive size, and a node that does not drain in time stays beside those that are started. */
export function worstBills(stages: readonly Step[][], planState: PlanState, priceOf: PriceOf): Forecast {
  const { before, situation } = planState;
  const { plan, inventory } = situation;
  const overlaps = !plan.ordered && stages.flat().some(({ kind }) => kind === 'launch');
  const isSure = (step: Step): boolean => !(overlaps && step.kind === 'remove' && step.drain === 'wait');
  const worst = {
    ...plan,
    stages: stages.map((stage) => stage.filter(isSure).map((step) => withoutKept(step, planState))),
  };
  const bills = forecast(situation.hooks, worst, before, inventory, costliestBy(priceOf));
  const temporary = temporaryItems(situation.hooks, plan, costliestBy(priceOf));
  return {
    ...bills,
    after: { ...bills.after, items: [...bills.after.items, ...temporary] },
    change: { ...bills.change, items: [...bills.change.items, ...temporary] },
  };
}

/** A launch leaves a failed machine that may hold data as it is. */
function withoutKept(step: Step, planState: PlanState): Step {
  if (step.kind !== 'launch') return step;
  const { plan, now } = planState.situation;
  const isKept = (number: number): boolean => {
    const node = planState.machine({ pool: step.pool, number });
    return node?.state === 'failed' && !planState.isRemoved(node) && !isReplaceable(plan.cluster, node, now);
  };
  return { ...step, numbers: step.numbers.filter((number) => !isKept(number)) };
}

/** `candidates` are the billable resources that new machines may be billed as, of which the bills have only the most expensive. */
export function worstCost(
  { before, change, after }: Forecast,
  candidates: readonly Billable[],
  situation: Situation,
  priceOf: PriceOf,
): WorstCost {
  const added = new Set(
    change.items.flatMap(({ good: billable, count }) => (count > 0 ? JSON.stringify(billable) : [])),
  );
  const machineOf = (billable: Billable): WorstCost['machines'] => {
    if (billable.kind !== 'machine') return [];
    const price = priceOf(billable);
    const money = price && { amount: price.amount, currency: price.currency };
    return [{ type: billable.type, price: money, added: added.has(JSON.stringify(billable)) }];
  };
  return {
    before: estimate(before, priceOf),
    change: withoutNoise(rateOfItems(change.items, change.unitemized, priceOf).hourly),
    after: rateOfItems(after.items, after.unitemized, priceOf).hourly,
    machines: [...after.items.map(({ good: billable }) => billable), ...candidates].flatMap(machineOf),
    until: leaseEndAfter(situation),
    ...afterLease(situation, priceOf),
  };
}

function afterLease({ hooks, plan, resume, inventory }: Situation, priceOf: PriceOf): Pick<WorstCost, 'afterLease'> {
  const change = leaseChangeOf(plan, resume);
  if (change?.kind !== 'set') return {};
  const { items, unitemized } = billAfterLease(hooks, plan, inventory, change.ending, costliestBy(priceOf));
  const saves = change.ending === 'destroy' || savesWhenOff(plan.cluster);
  return { afterLease: { hourly: rateOfItems(items, unitemized, priceOf).hourly, saves } };
}

function leaseEndAfter({ plan, resume, lease, now }: Situation): number | null {
  const change = leaseChangeOf(plan, resume);
  if (plan.destroys || change?.kind === 'clear') return null;
  if (change?.kind === 'set') return now + change.forMs;
  if (change?.kind === 'extend') return Math.max(lease?.endsAt ?? now, now) + change.byMs;
  return lease?.endsAt ?? null;
}
