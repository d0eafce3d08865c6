import type { PricedOffer } from './prices.ts';

/** Of two with one shape, that with no extras and the shorter name is the plainer, and most often the cheaper. */
export function bySize(a: PricedOffer, b: PricedOffer): number {
  return (
    (a.gpus?.count ?? 0) - (b.gpus?.count ?? 0) ||
    a.cpus - b.cpus ||
    a.memoryMb - b.memoryMb ||
    (a.gpus?.memoryMb ?? 0) - (b.gpus?.memoryMb ?? 0) ||
    (a.localNvmeGb ?? 0) - (b.localNvmeGb ?? 0) ||
    Number(a.fabric) - Number(b.fabric) ||
    a.type.length - b.type.length ||
    a.type.localeCompare(b.type, 'en')
  );
}

/** A group for each currency, in the order in which they first appear and each cheapest first, then those with no price. */
export function byCurrency<T extends PricedOffer>(offers: readonly T[]): T[][] {
  const currencies = new Set(offers.flatMap(({ price }) => price?.currency ?? []));
  return [...currencies, undefined]
    .map((currency) => offers.filter(({ price }) => price?.currency === currency))
    .filter((group) => group.length > 0)
    .map((group) => group.toSorted((a, b) => (a.price?.amount ?? 0) - (b.price?.amount ?? 0) || bySize(a, b)));
}
