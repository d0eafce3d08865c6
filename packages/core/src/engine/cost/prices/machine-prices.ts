import type { Billable, Price } from '../../../model/money.ts';
import type { Quote } from '../../../store/quotes.ts';

/** Stands for every type, on demand and with Linux. Its quote has `machines` in place of a price. */
export const everyMachine = { kind: 'machine', type: '*', size: '*', spot: false, zone: null } satisfies Billable;

export function isEveryMachine(item: { kind: string; type?: string | null }): boolean {
  return item.kind === everyMachine.kind && item.type === everyMachine.type;
}

/** What the quote for `everyMachine` says of one billable resource. */
export function priceAmong(machines: Quote['machines'], billable: Billable): Price | null {
  if (!machines || billable.kind !== 'machine' || billable.spot || billable.windows) return null;
  const { hourly, currency, asOf } = machines;
  const type = billable.type.toLowerCase();
  const amount = Object.hasOwn(hourly, type) ? hourly[type] : undefined;
  return amount === undefined ? null : { amount, currency, asOf };
}
