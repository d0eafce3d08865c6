import type { SizeOffer } from '../../cloud/sizing.ts';
import { cachedQuotes, slotOf } from '../../engine/cost/prices/cache.ts';
import { askPrices } from '../../engine/cost/prices/fetch.ts';
import { pricesOf, whyUnpriced } from '../../engine/cost/prices/lookup.ts';
import { everyMachine } from '../../engine/cost/prices/machine-prices.ts';
import type { Session } from '../../engine/session.ts';
import type { Price } from '../../model/money.ts';
import type { Cloud } from '../../model/template.ts';

export interface PricedOffer extends SizeOffer {
  /** On demand and with Linux. */
  price: Price | null;
}

export interface OfferPrices {
  withPrice: (offer: SizeOffer) => PricedOffer;
  /** Why a type may have none, and what to do. */
  whyUnknown: string;
}

const pollMs = 100;

/** Sends for the price of every type, and waits this long for a first list. An old one is not waited out. */
export async function offerPrices(session: Session, cloud: Cloud, patienceMs: number): Promise<OfferPrices> {
  const { store, clock } = session;
  const slot = slotOf(cloud, everyMachine);
  await askPrices(session, cloud, [everyMachine]);
  for (const deadline = clock.now() + patienceMs; clock.now() < deadline; await clock.sleep(pollMs)) {
    const quote = slot && (await cachedQuotes(store))(slot);
    if (quote?.state !== 'asked' || quote.machines) break;
  }
  const [priceOf, [whyUnknown = '']] = await Promise.all([
    pricesOf(session, cloud),
    whyUnpriced(session, cloud, [everyMachine]),
  ]);
  return {
    withPrice: (offer) => ({ ...offer, price: priceOf({ ...everyMachine, type: offer.type, size: offer.type }) }),
    whyUnknown,
  };
}
