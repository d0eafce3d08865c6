import * as z from 'zod';
import { hourMs } from '../../../base/clock.ts';
import { type Estimate, billableSchema, moneySchema, type PriceOf, sumOf, times } from '../../../model/money.ts';
import type { Store } from '../../../store/store.ts';
import { estimate } from '../estimate.ts';
import { type Period, type BillingInterval, billingIntervalsOf } from './billing-intervals.ts';

/** After this many lines, the sum so far is kept, so that the next reader need not go through them. */
const mostLinesReread = 100;

const subtotalSchema = z.object({
  since: z.number(),
  /** The time of a line. */
  until: z.number(),
  known: z.array(moneySchema),
  untold: z.array(z.string()),
  /** What had no price in its time, and so takes that of whichever day it is read on. */
  unpriced: z.array(z.object({ good: billableSchema, hours: z.number() })),
});
type Subtotal = z.infer<typeof subtotalSchema>;

/** What a cluster has spent in a month so far. Throws if its ledger cannot be read. */
export async function spentIn(store: Store, id: string, { since, until }: Period, today: PriceOf): Promise<Estimate> {
  const collection = store.collection('ledgers', 'subtotals', subtotalSchema);
  // A subtotal only saves time, so one that cannot be read or written is done without.
  const kept = await collection.get(id).catch(() => null);
  const resumed = kept?.since === since && kept.until <= until ? (await store.ledgers.read(id, kept.until)).lines : [];
  const isSound = kept && resumed[0]?.at === kept.until;
  const lines = isSound ? resumed : (await store.ledgers.read(id, since)).lines;
  const earlier: Subtotal = isSound ? kept : { since, until: since, known: [], untold: [], unpriced: [] };

  const upTo = (from: Subtotal, end: number): Subtotal => ({
    ...added(from, billingIntervalsOf(lines, { since: from.until, until: end }, true)),
    until: end,
  });
  const lastAt = lines.at(-1)?.at ?? Infinity;
  const settled = lines.length > mostLinesReread && lastAt <= until ? upTo(earlier, lastAt) : earlier;
  if (settled !== earlier) await collection.put(id, settled).catch(() => undefined);

  const { known, untold: unitemized, unpriced } = upTo(settled, until);
  const late = unpriced.map(({ good: billable, hours }) => ({ good: billable, pool: null, count: hours }));
  return sumOf([{ known, unknown: [] }, estimate(late, today), { known: [], unknown: unitemized }]);
}

function added(before: Subtotal, intervals: readonly BillingInterval[]): Subtotal {
  const parts: Estimate[] = [{ known: before.known, unknown: before.untold }];
  const unpriced = new Map(before.unpriced.map((entry) => [JSON.stringify(entry.good), entry]));
  for (const { since, until, usage } of intervals) {
    parts.push({ known: [], unknown: usage.untold });
    for (const { good: billable, count, price } of usage.holdings) {
      const hours = (count * (until - since)) / hourMs;
      if (price) parts.push(times({ known: [price], unknown: [] }, hours));
      else {
        const key = JSON.stringify(billable);
        unpriced.set(key, { good: billable, hours: hours + (unpriced.get(key)?.hours ?? 0) });
      }
    }
  }
  const { known, unknown } = sumOf(parts);
  return { ...before, known, untold: unknown, unpriced: [...unpriced.values()] };
}
