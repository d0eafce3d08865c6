import type { Billing } from '../../../cloud/pricing.ts';
import type { Billable, Price, PriceOf } from '../../../model/money.ts';
import type { Cloud } from '../../../model/template.ts';
import { providers } from '../../../providers/registry.ts';
import type { Quote } from '../../../store/quotes.ts';
import type { Session } from '../../session.ts';
import { cachedQuotes, slotOf } from './cache.ts';
import { everyMachine, priceAmong } from './machine-prices.ts';
import { writtenPrice } from './written.ts';

/** A record may name a provider that this release lacks. */
function billingOf({ provider }: Cloud): Billing | undefined {
  return providers.find(({ name }) => name === provider)?.billing;
}

/** That of its written prices and its templates' budgets. */
export function currencyOf(cloud: Cloud): string {
  return cloud.prices?.currency ?? billingOf(cloud)?.currency?.(cloud.settings) ?? 'USD';
}

/** From the config, or else the cache. It calls no cloud, never throws, and gives a billable resource the same answer each time. */
export async function pricesOf({ store }: Pick<Session, 'store'>, cloud: Cloud): Promise<PriceOf> {
  const quoteOf = billingOf(cloud)?.list && (await cachedQuotes(store));
  let ofEvery: Quote | null | undefined;
  const machines = (): Quote['machines'] => {
    const slot = ofEvery === undefined && slotOf(cloud, everyMachine);
    if (slot) ofEvery = quoteOf?.(slot) ?? null;
    return ofEvery?.machines;
  };
  const answers = new Map<string, Price | null>();
  const look = (billable: Billable): Price | null => {
    try {
      const amount = writtenPrice(cloud, billable) ?? billingOf(cloud)?.fixedPrice?.(billable);
      if (amount !== undefined) return { amount, currency: currencyOf(cloud), asOf: null };
      const slot = slotOf(cloud, billable);
      return (slot && (quoteOf?.(slot)?.price ?? priceAmong(machines(), billable))) ?? null;
    } catch {
      return null;
    }
  };
  return (billable) => {
    const key = JSON.stringify(billable);
    if (!answers.has(key)) answers.set(key, look(billable));
    return answers.get(key) ?? null;
  };
}

/** As `pricesOf`, at full load. A price that the config gives is taken to be all that is paid. */
export async function highestPricesOf(session: Pick<Session, 'store'>, cloud: Cloud): Promise<PriceOf> {
  const priceOf = await pricesOf(session, cloud);
  return (billable) => {
    const price = priceOf(billable);
    const extra = price && price.asOf !== null ? billingOf(cloud)?.loadCharge?.(billable) : null;
    return price && extra?.currency === price.currency ? { ...price, amount: price.amount + extra.amount } : price;
  };
}

/** Why some of these billable resources have no price, and what to do: a sentence or two for each cause. */
export async function whyUnpriced(
  session: Pick<Session, 'store'>,
  cloud: Cloud,
  billables: readonly Billable[],
): Promise<string[]> {
  const priceOf = await pricesOf(session, cloud);
  const quoteOf = await cachedQuotes(session.store);
  const reasonFor = (billable: Billable): string => {
    const key = `clouds.${cloud.name}.${billable.kind === 'machine' ? 'prices' : 'other_prices'}`;
    const slot = billingOf(cloud)?.list ? slotOf(cloud, billable) : null;
    if (!slot) return `${cloud.name} has no price list that Muster can read. Write its prices in ${key}.`;
    const quote = quoteOf(slot);
    if (quote?.state === 'answered') return `The price list of ${cloud.name} lacks some prices. Write them in ${key}.`;
    return quote?.fault ?? `The prices of ${cloud.name} have not arrived yet. Try again in a moment.`;
  };
  return [...new Set(billables.filter((billable) => !priceOf(billable)).map(reasonFor))];
}
