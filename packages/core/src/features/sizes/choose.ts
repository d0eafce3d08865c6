import { meets, type SizeOffer } from '../../cloud/sizing.ts';
import { marketsOf, namedZones } from '../../model/placement.ts';
import { type SizeWish, wantsGpu } from '../../model/size-wish.ts';
import type { Pool } from '../../model/template.ts';
import { byCurrency, bySize } from './order.ts';
import type { PricedOffer } from './prices.ts';

const mostTypes = 3;
/** What a fallback may cost beside the first choice or, with no price to go by, how much more memory it may have. */
const mostFallbackRatio = 1.25;

export interface Choice {
  /** In order of fallback. Empty if none fits. */
  chosen: PricedOffer[];
  isByPrice: boolean;
  /** The first choice if the quotas had room for everything, where that is another. */
  lacksQuota: PricedOffer | undefined;
}

export interface ChoiceOptions {
  pool: Pool;
  /** Types that the pool's nodes have now, and so may have used up the quota of. */
  present: readonly string[];
  /** Whether whoever asks may start a type. */
  mayStart: (type: string) => boolean;
}

export function suits(offer: SizeOffer, pool: Pool): boolean {
  const zones = namedZones(pool) ?? [];
  return (
    (offer.spot || !marketsOf(pool).includes('spot')) &&
    (offer.fabric || !pool.fabric) &&
    (zones.length === 0 || zones.some((zone) => offer.zones?.includes(zone) ?? true))
  );
}

/** The types that a wish stands for, out of those that can boot the pool's image. */
export function chooseTypes(offers: readonly PricedOffer[], wish: SizeWish, options: ChoiceOptions): Choice {
  const { pool, present, mayStart } = options;
  const fitting = offers.filter(
    (offer) =>
      meets(offer, wish) && suits(offer, pool) && offer.caveat !== 'specialized' && (wantsGpu(wish) || !offer.gpus),
  );
  const hasRoom = (count: number) => (offer: PricedOffer) =>
    present.includes(offer.type) || (offer.room ?? count) >= count;
  const allowed = preferring(fitting, [({ type }) => mayStart(type)]);
  // Software that is built on one node runs on the others only with their architecture.
  const alike = preferring(allowed, [({ architecture }) => architecture !== 'arm64']);
  const tastes: ((offer: PricedOffer) => boolean)[] = [
    ({ caveat }) => caveat === null,
    // The `gpu` group installs NVIDIA's driver.
    ({ gpus }) => (gpus?.vendor ?? 'nvidia') === 'nvidia',
    ({ zones }) => (namedZones(pool) ?? []).every((zone) => zones?.includes(zone) ?? true),
  ];
  const ideal = ranked(preferring(alike, tastes));
  const possible = ranked(preferring(alike, [hasRoom(1), ...tastes, hasRoom(pool.required ?? pool.count)]));
  const [best, first] = [ideal.chosen[0], possible.chosen[0]];
  // Too little quota is no reason to pay many times as much. The plan's own check then says how to get more.
  if (!best || !first || isFarDearer(first, best)) return { ...ideal, lacksQuota: undefined };
  return { ...possible, lacksQuota: best === first ? undefined : best };
}

/** Narrows by each test in turn, unless that would leave none. */
function preferring<T>(all: readonly T[], tests: readonly ((one: T) => boolean)[]): readonly T[] {
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), all);
}

function ranked(offers: readonly PricedOffer[]): Pick<Choice, 'chosen' | 'isByPrice'> {
  const smallestFirst = offers.toSorted(bySize);
  const [smallest] = smallestFirst;
  // The config's currency may differ from the list's, and the two cannot be compared.
  const [cheapestFirst = []] = byCurrency(smallestFirst);
  const [cheapest] = cheapestFirst;
  if (!smallest || !cheapest) return { chosen: [], isByPrice: false };
  const amount = cheapest.price?.amount ?? 0;
  // A config may price only a few types, of which the cheapest is far larger than need be.
  const isByPrice = amount > 0 && (smallest.price !== null || !isFarLarger(cheapest, smallest));
  const first = isByPrice || cheapest.price?.amount === 0 ? cheapest : smallest;
  const near = isByPrice
    ? cheapestFirst.filter(({ price }) => (price?.amount ?? Infinity) <= amount * mostFallbackRatio)
    : [first, ...smallestFirst.filter((offer) => offer !== first && isAlike(offer, first))];
  // A pool stays in one zone unless it lists more, so a fallback is of use only where the first choice is.
  const sharesZone = ({ zones }: PricedOffer): boolean =>
    !zones?.length || !first.zones?.length || zones.some((zone) => first.zones?.includes(zone));
  return { chosen: near.filter(sharesZone).slice(0, mostTypes), isByPrice };
}

function isAlike(offer: PricedOffer, first: PricedOffer): boolean {
  return (
    offer.cpus === first.cpus &&
    offer.memoryMb <= first.memoryMb * mostFallbackRatio &&
    (offer.localNvmeGb ?? 0) <= (first.localNvmeGb ?? 0) * mostFallbackRatio &&
    offer.gpus?.count === first.gpus?.count &&
    offer.gpus?.model === first.gpus?.model &&
    (offer.price?.amount ?? 0) <= (first.price?.amount ?? Infinity)
  );
}

function isFarLarger(a: PricedOffer, b: PricedOffer): boolean {
  return a.cpus > 2 * b.cpus || a.memoryMb > 2 * b.memoryMb || (a.gpus?.count ?? 0) > (b.gpus?.count ?? 0);
}

function isFarDearer(a: PricedOffer, b: PricedOffer): boolean {
  if (a.price && a.price.currency === b.price?.currency) return a.price.amount > 2 * b.price.amount;
  return isFarLarger(a, b);
}
