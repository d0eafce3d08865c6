import { createHash } from 'node:crypto';
import { dayMs, hourMs, minuteMs } from '../../../base/clock.ts';
import type { PricedItem } from '../../../cloud/pricing.ts';
import type { Billable } from '../../../model/money.ts';
import type { Cloud } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import type { Quote } from '../../../store/quotes.ts';
import type { Records } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';

/** Where the cache keeps the price of one billable resource. */
export interface Slot {
  key: string;
  listed: PricedItem;
}

/** Null for a billable resource that no list of this cloud's could be asked for. */
export function slotOf({ provider, settings, prices }: Cloud, billable: Billable): Slot | null {
  const { billing: { list, usualDisk } = {}, place } = definitionOf(provider);
  const source = list?.source(settings) ?? null;
  const listed = asListed(billable, usualDisk);
  if (source === null || !listed) return null;
  const identity = JSON.stringify([place(settings), source, prices?.currency ?? null, listed]);
  return { key: `${provider}-${createHash('sha256').update(identity).digest('hex').slice(0, 24)}`, listed };
}

function asListed(billable: Billable, usual: { type?: string; sizeGb?: number } = {}): PricedItem | null {
  if (billable.kind === 'machine') {
    const { kind, type, spot, zone, windows } = billable;
    return { kind, type, spot, zone: spot ? zone : null, ...(windows && { windows }) };
  }
  if (billable.kind === 'address' || billable.kind === 'nat') return { kind: billable.kind };
  if (billable.kind === 'filesystem')
    return billable.type === null ? null : { kind: 'filesystem', type: billable.type };
  if (billable.kind !== 'disk') return { kind: 'snapshot' };
  const [type, sizeGb] = [billable.type ?? usual.type, billable.sizeGb ?? usual.sizeGb];
  return type === undefined || sizeGb === undefined ? null : { kind: 'disk', type, sizeGb };
}

/** Each cluster of each listing is priced, and there may be hundreds of quotes. */
const lastRead = new WeakMap<Store, { version: string; quotes: Promise<Records<Quote>> }>();

/** The quotes as they are now. One that cannot be read is as good as none. */
export async function cachedQuotes(store: Store): Promise<(slot: Slot) => Quote | null> {
  const version = await store.quotes.version().catch(() => '');
  const last = lastRead.get(store);
  const read = last?.version === version ? last : { version, quotes: store.quotes.snapshot() };
  lastRead.set(store, read);
  const quotes = await read.quotes;
  return ({ key }) => {
    try {
      return quotes.get(key);
    } catch {
      return null;
    }
  };
}

export function cachedQuote(store: Store, { key }: Slot): Promise<Quote | null> {
  return store.quotes.get(key).catch(() => null);
}

/** Returns whether it could be written. What `fields` leaves out stays, so an old price outlasts a failure. */
export async function remember(
  store: Store,
  slot: Slot,
  fields: Pick<Quote, 'state' | 'at'> & Partial<Quote>,
): Promise<boolean> {
  try {
    await store.quotes.put(slot.key, { price: null, fault: null, ...(await cachedQuote(store, slot)), ...fields });
    return true;
  } catch {
    return false;
  }
}

/** Notes that a price is being fetched, if it is due. Returns whether this caller is to fetch it. */
export async function claimIfDue(store: Store, slot: Slot, at: number): Promise<boolean> {
  // A date far ahead is from a clock that was wrong.
  const isDue = (quote: Quote | null): boolean => !quote || Math.abs(at - quote.at) >= lifeOf(quote, slot.listed);
  return store.quotes
    .update(slot.key, (quote) => (isDue(quote) ? { price: null, fault: null, ...quote, state: 'asked', at } : null))
    .catch(() => remember(store, slot, { state: 'asked', at }));
}

function lifeOf({ state, price }: Quote, listed: PricedItem): number {
  if (state === 'asked') return minuteMs;
  if (state === 'failed') return 10 * minuteMs;
  if (listed.kind === 'machine' && listed.spot) return hourMs;
  return price ? 7 * dayMs : dayMs;
}
