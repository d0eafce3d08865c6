import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import { meets, type SizeOffer, type Sizing } from '../../cloud/sizing.ts';
import { formatMoney } from '../../engine/report/money.ts';
import type { Session } from '../../engine/session.ts';
import type { Cluster } from '../../model/cluster.ts';
import { matchesAny } from '../../model/grants.ts';
import { formatWish, type SizeWish } from '../../model/size-wish.ts';
import type { Cloud, Pool, Template } from '../../model/template.ts';
import { type Choice, chooseTypes, suits } from './choose.ts';
import { openSizing } from './open.ts';
import { type OfferPrices, offerPrices, type PricedOffer } from './prices.ts';
import { whyNoMatch } from './wording.ts';

/** The choice lasts as long as the cluster, so the prices are worth a wait. */
const patienceMs = 30_000;

export interface SettleOptions {
  /** The one that the template is an edit of. */
  cluster?: Cluster | undefined;
  /** The name of the cluster, by which a member's limits on sizes go. */
  name?: string;
}

interface Settling extends SettleOptions {
  session: Session;
  cloud: Cloud;
  template: Template;
  sizing: () => Promise<Sizing>;
  prices: () => Promise<OfferPrices>;
}

/** The template with types in place of its pools' wishes. One that has none makes no call. */
export async function settleSizes(
  session: Session,
  cloud: Cloud,
  template: Template,
  options: SettleOptions = {},
): Promise<{ template: Template; notes: string[] }> {
  let sizing: Promise<Sizing> | undefined;
  let prices: Promise<OfferPrices> | undefined;
  const settling: Settling = {
    ...options,
    session,
    cloud,
    template,
    sizing: () => (sizing ??= openSizing(session, cloud)),
    prices: () => (prices ??= offerPrices(session, cloud, patienceMs)),
  };
  const pools: Pool[] = [];
  const notes: string[] = [];
  for (const pool of template.pools) {
    const settled = await settlePool(pool, settling);
    pools.push({ ...pool, sizes: settled.sizes });
    notes.push(...settled.notes);
  }
  return { template: { ...template, pools }, notes: [...new Set(notes)] };
}

/** The template with the types that the same wishes were settled into, in another. */
export function withSizesOf(template: Template, settled: Template): Template {
  return {
    ...template,
    pools: template.pools.map((pool) => ({ ...pool, sizes: (withSameWishes(pool, settled) ?? pool).sizes })),
  };
}

function withSameWishes({ name, wishedSizes }: Pool, other: Template | undefined): Pool | undefined {
  return (
    wishedSizes && other?.pools.find((pool) => pool.name === name && isDeepStrictEqual(pool.wishedSizes, wishedSizes))
  );
}

/** All that bears on which types suit a pool. */
function needsOf({ image, disk, spot, zone, zones, fabric, settings }: Pool): unknown {
  return [image, disk, spot, zone, zones, fabric, settings];
}

async function settlePool(pool: Pool, settling: Settling): Promise<{ sizes: string[]; notes: string[] }> {
  const { template, cluster, session, name = template.name } = settling;
  if (!pool.wishedSizes) return { sizes: pool.sizes, notes: [] };
  const before = withSameWishes(pool, cluster?.template);
  if (before && isDeepStrictEqual(needsOf(before), needsOf(pool))) return { sizes: before.sizes, notes: [] };

  const sizing = await settling.sizing();
  const named = pool.wishedSizes.filter((size) => typeof size === 'string');
  const rules = session.member?.grants.granting(cluster ? 'update' : 'up', name);
  const options = {
    pool,
    present: cluster?.resolution.pools.find((other) => other.name === pool.name)?.types ?? [],
    mayStart: (type: string): boolean => rules?.some(({ sizes }) => !sizes || matchesAny(sizes, type)) ?? true,
  };
  const sizes: string[] = [];
  const notes: string[] = [];
  const faults: string[] = [];
  const suitable = new Set(named);
  for (const wish of pool.wishedSizes) {
    if (typeof wish === 'string') {
      sizes.push(wish);
      continue;
    }
    const [listing, prices] = await Promise.all([
      sizing.list({ wish, target: { template, pool, cluster } }),
      settling.prices(),
    ]);
    for (const offer of listing.offers) if (suits(offer, pool)) suitable.add(offer.type);
    const offers = ofOneArchitecture(listing.offers, [...sizes, ...named]).map(prices.withPrice);
    const choice = chooseTypes(offers, wish, options);
    sizes.push(...choice.chosen.map(({ type }) => type));
    if (choice.chosen.length > 0) notes.push(...describeChoice(pool, wish, choice, prices));
    else faults.push(await explainNoChoice(pool, wish, settling));
  }
  if (before?.sizes.every((size) => suitable.has(size))) return { sizes: before.sizes, notes: [] };
  if (faults.length > 0) throw new MusterError('invalid', faults.join('\n'));
  return { sizes: [...new Set(sizes)], notes };
}

/** One image must boot all of a pool's types. */
function ofOneArchitecture(offers: readonly SizeOffer[], others: readonly string[]): readonly SizeOffer[] {
  const other = offers.find(({ type }) => others.some((name) => name.toLowerCase() === type.toLowerCase()));
  return other ? offers.filter(({ architecture }) => architecture === other.architecture) : offers;
}

function describeChoice({ name }: Pool, wish: SizeWish, choice: Choice, { whyUnknown }: OfferPrices): string[] {
  const { chosen, isByPrice, lacksQuota } = choice;
  const [first] = chosen;
  const spell = ({ type, price }: PricedOffer): string => (price?.amount ? `${type} (${formatMoney(price)}/h)` : type);
  const how = isByPrice ? 'cheapest on demand' : 'smallest';
  const surprises = {
    burstable: 'is burstable, and slows down or costs more under a lasting load',
    'previous-generation': 'is of a previous generation',
    'partial-gpu': 'has only a part of a GPU',
    specialized: 'has special hardware',
  };
  return [
    `For ${formatWish(wish)}, ${name} gets the ${how}: ${chosen.map(spell).join(', then ')}.`,
    ...(first?.price ? [] : [whyUnknown]),
    ...(lacksQuota ? [`${name} would have got ${spell(lacksQuota)}, for which the quota has too little room.`] : []),
    ...(first?.caveat ? [`${first.type} ${surprises[first.caveat]}. No ordinary type is on offer for ${name}.`] : []),
  ]
    .filter(Boolean)
    .map(printable);
}

async function explainNoChoice(pool: Pool, wish: SizeWish, { cloud, template, sizing }: Settling): Promise<string> {
  const { offers, notes } = await (await sizing()).list({ wish });
  const fitting = offers.filter((offer) => meets(offer, wish));
  const place = `${template.name}.pools.${pool.name}.size`;
  const see = `\`muster sizes --cloud ${cloud.name}\` lists the types.`;
  if (fitting.length === 0)
    return `${place}: No type on ${cloud.name} has ${formatWish(wish)}. ${[whyNoMatch(offers, wish), ...notes, see].join(' ')}`;
  const plain = { ...pool, spot: false, zone: null, zones: undefined, fabric: undefined };
  const keys = (['spot', 'fabric', 'zone', 'zones'] as const).filter((key) => pool[key]);
  const blamed = keys.filter((key) => !fitting.some((offer) => suits(offer, { ...plain, [key]: pool[key] })));
  const cause =
    blamed.length > 0
      ? `none suits the pool's ${blamed.map((key) => `\`${key}\``).join(' and ')}`
      : fitting.every(({ caveat, gpus }) => caveat === 'specialized' || (gpus && !wish.gpu && !wish.gpus))
        ? 'each has a GPU or other special hardware that was not asked for'
        : `none suits the pool's ${['image', ...keys, 'network', 'other sizes'].join(', ')} and settings together`;
  return `${place}: Some types on ${cloud.name} have ${formatWish(wish)}, but ${cause}. Change the pool, or name a type. ${see}`;
}
