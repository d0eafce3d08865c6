import { type Estimate, hoursInMonth, type PlanCost, times } from '../../model/money.ts';
import type { Plan } from '../../model/plan.ts';
import { paragraph, span } from './layout.ts';
import { dateJson, formatDay, formatEstimate, formatMoney, hourlyAndMonthlyJson, isWhollyUnknown } from './money.ts';
import type { Line } from './report.ts';

function signed({ known }: Estimate, per: string): string {
  return known.map((money) => `${money.amount > 0 ? '+' : ''}${formatMoney(money)}${per}`).join(' and ');
}

function describeChange({ change, after }: PlanCost, { destroys }: Plan): string {
  const total = isWhollyUnknown(after) ? null : formatEstimate(after, '/h');
  const isFree = after.known.length + after.unknown.length === 0;
  if (change.known.length + change.unknown.length === 0) return `no change${total && !isFree ? ` from ${total}` : ''}`;
  const both = `${signed(change, '/h')} (${signed(times(change, hoursInMonth), '/month')})`;
  const amount =
    change.known.length === 0 ? 'an unknown change' : change.unknown.length > 0 ? `${both} and an unknown part` : both;
  if (total === null) return amount;
  if (isFree) return `${amount}, to nothing`;
  return destroys ? `${amount}, leaving ${total} for volumes` : `${amount}, to ${total}`;
}

function describeWorst({ after, temporary }: PlanCost, { effects }: Plan): Line[] {
  const worst = effects && !temporary ? formatEstimate(effects.cost.after, '/h') : null;
  if (worst === null || worst === formatEstimate(after, '/h') || effects?.starts.length === 0) return [];
  return [[span('In the worst case: ', 'faint'), span(`${worst}.`)]];
}

function describeAfterLease({ effects }: Plan): Line[] {
  const hourly = effects?.cost.afterLease?.hourly;
  if (!hourly) return [];
  const isFree = hourly.unknown.length === 0 && hourly.known.every(({ amount }) => amount === 0);
  const rate = isFree ? 'nothing' : isWhollyUnknown(hourly) ? 'an unknown sum' : formatEstimate(hourly, '/h');
  return [[span('Once the lease has ended: ', 'faint'), span(`${rate}.`)]];
}

export function describeCost(plan: Plan): Line[] {
  const { cost } = plan;
  if (!cost) return [];
  const remarks = [
    ...cost.notes,
    ...(cost.pricesAsOf === null ? [] : [`Prices are of ${formatDay(cost.pricesAsOf)}.`]),
  ];
  return [
    [span('Estimated cost: ', 'faint'), span(`${describeChange(cost, plan)}.`)],
    ...describeWorst(cost, plan),
    ...describeAfterLease(plan),
    ...(remarks.length > 0 ? paragraph(remarks.join(' '), 'faint') : []),
    ...cost.warnings.flatMap((warning) => paragraph(warning, 'busy')),
  ];
}

export function costJson({ change, after, pricesAsOf, notes, warnings }: PlanCost): object {
  return {
    change: hourlyAndMonthlyJson(change),
    after: hourlyAndMonthlyJson(after),
    pricesAsOf: dateJson(pricesAsOf),
    notes: [...notes, ...warnings],
  };
}
