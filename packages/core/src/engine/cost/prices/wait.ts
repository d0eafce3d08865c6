import { minuteMs } from '../../../base/clock.ts';
import type { Billable } from '../../../model/money.ts';
import type { Cloud } from '../../../model/template.ts';
import type { Session } from '../../session.ts';
import { cachedQuotes, slotOf } from './cache.ts';
import { askPrices } from './fetch.ts';
import { pricesOf } from './lookup.ts';

const pollMs = 100;

/** Sends for these prices, and waits up to a minute for those that are on their way. An old price is not waited out. */
export async function awaitPrices(session: Session, cloud: Cloud, billables: readonly Billable[]): Promise<void> {
  const { store, clock } = session;
  await askPrices(session, cloud, billables);
  for (const deadline = clock.now() + minuteMs; clock.now() < deadline; await clock.sleep(pollMs)) {
    const [priceOf, quoteOf] = await Promise.all([pricesOf(session, cloud), cachedQuotes(store)]);
    const unpriced = billables.flatMap((billable) => (priceOf(billable) ? [] : (slotOf(cloud, billable) ?? [])));
    if (!unpriced.some((slot) => quoteOf(slot)?.state === 'asked')) return;
  }
}
