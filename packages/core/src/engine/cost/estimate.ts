import { type Estimate, type Good, type Item, type PriceOf, type Rate, sumOf } from '../../model/money.ts';

const kindWords: Record<Good['kind'], string> = {
  machine: 'machines',
  disk: 'disks',
  address: 'addresses',
  nat: 'NAT',
};

/** A machine goes by its type, under which `prices:` can supply what is missing. */
function wordsFor(good: Good): string {
  return good.kind === 'machine' ? `${good.spot ? 'spot ' : ''}${good.type}` : kindWords[good.kind];
}

/** For one hour. */
export function estimate(items: readonly Item[], priceOf: PriceOf): Estimate {
  return sumOf(
    items.map(({ good, count }) => {
      const price = priceOf(good);
      return price
        ? { known: [{ amount: price.amount * count, currency: price.currency }], unknown: [] }
        : { known: [], unknown: [wordsFor(good)] };
    }),
  );
}

/** `untold` names what is billed besides the items. */
export function rateOfItems(items: readonly Item[], untold: string[], priceOf: PriceOf): Rate {
  const dates = items.flatMap(({ good }) => priceOf(good)?.asOf ?? []);
  const kinds = new Set<string>(items.map(({ good }) => good.kind));
  return {
    hourly: sumOf([estimate(items, priceOf), { known: [], unknown: untold }]),
    billed: Object.entries(kindWords).flatMap(([kind, words]) => (kinds.has(kind) ? words : [])),
    pricesAsOf: dates.length > 0 ? Math.min(...dates) : null,
  };
}

/** What is added and taken away at one price may leave a last binary digit. */
export function withoutNoise({ known, unknown }: Estimate): Estimate {
  return { known: known.filter(({ amount }) => Math.abs(amount) > 1e-11), unknown };
}
