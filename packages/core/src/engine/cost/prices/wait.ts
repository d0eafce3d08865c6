import { minuteMs } from '../../../base/clock.ts';
import type { Good } from '../../../model/money.ts';
import type { Cloud } from '../../../model/template.ts';
import type { Session } from '../../session.ts';
import { cachedQuote, slotOf } from './cache.ts';
import { askPrices } from './fetch.ts';
import { pricesOf } from './lookup.ts';

const pollMs = 100;

/** Sends for these prices, and waits up to a minute for those that are on their way. An old price is not waited out. */
export async function awaitPrices(session: Session, cloud: Cloud, goods: readonly Good[]): Promise<void> {
  const { store, clock } = session;
  askPrices(session, cloud, goods);
  const isAwaited = (good: Good): boolean => {
    const slot = pricesOf(session, cloud)(good) ? null : slotOf(cloud, good);
    return slot !== null && cachedQuote(store, slot)?.state === 'asked';
  };
  for (const deadline = clock.now() + minuteMs; goods.some(isAwaited) && clock.now() < deadline;)
    await clock.sleep(pollMs);
}
