import { type Estimate, type Billable, type Item, type PriceOf, type Rate, sumOf } from '../../model/money.ts';

const kindWords: Record<Billable['kind'], string> = {
  machine: 'machines',
  disk: 'disks',
  filesystem: 'file systems',
  address: 'addresses',
  nat: 'NAT',
  backup: 'backups',
  image: 'images',
};

/** A machine goes by its type, under which `prices:` can supply what is missing. */
function wordsFor(billable: Billable): string {
  return billable.kind === 'machine' ? `${billable.spot ? 'spot ' : ''}${billable.type}` : kindWords[billable.kind];
}

/** For one hour. */
export function estimate(items: readonly Item[], priceOf: PriceOf): Estimate {
  return sumOf(
    items.map(({ good: billable, count }) => {
      const price = priceOf(billable);
      return price
        ? { known: [{ amount: price.amount * count, currency: price.currency }], unknown: [] }
        : { known: [], unknown: [wordsFor(billable)] };
    }),
  );
}

/** `unitemized` names what is billed besides the items. */
export function rateOfItems(items: readonly Item[], unitemized: string[], priceOf: PriceOf): Rate {
  const dates = items.flatMap(({ good: billable }) => priceOf(billable)?.asOf ?? []);
  const kinds = new Set<string>(items.map(({ good: billable }) => billable.kind));
  return {
    hourly: sumOf([estimate(items, priceOf), { known: [], unknown: unitemized }]),
    billed: Object.entries(kindWords).flatMap(([kind, words]) => (kinds.has(kind) ? words : [])),
    pricesAsOf: dates.length > 0 ? Math.min(...dates) : null,
  };
}

/** What is added and taken away at one price may leave a last binary digit. */
export function withoutNoise({ known, unknown }: Estimate): Estimate {
  return { known: known.filter(({ amount }) => Math.abs(amount) > 1e-11), unknown };
}
