import pLimit from 'p-limit';
import { messageOf } from '../../../base/errors.ts';
import { asyncFilter, unlessAborted } from '../../../base/promises.ts';
import { formatDuration } from '../../../base/wording.ts';
import { managedOf } from '../../../model/filesystem.ts';
import type { Billable } from '../../../model/money.ts';
import { marketsOf } from '../../../model/placement.ts';
import { isWishText } from '../../../model/size-wish.ts';
import type { Cloud, Template } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import type { Quote } from '../../../store/quotes.ts';
import type { Session } from '../../session.ts';
import { cachedQuote, claimIfDue, remember, type Slot, slotOf } from './cache.ts';
import { isEveryMachine } from './machine-prices.ts';
import { writtenPrice } from './written.ts';

type Fetcher = Pick<Session, 'store' | 'clouds' | 'clock'>;

export const fetchLimitMs = 25_000;
/** The list of every type has many pages. */
const everyMachineLimitMs = 50_000;
const mostInFlight = 4;
const longestFault = 500;

/** Has another process fetch what is missing or old. It waits for no price, and never throws. */
export async function askPrices(session: Session, cloud: Cloud, billables: readonly Billable[]): Promise<void> {
  try {
    if (session.clouds.refusalOf(cloud)) return;
    const slots = await claim(session, cloud, billables);
    if (slots.length > 0) await session.launchPricer(cloud, slots);
  } catch {
    // The claims lapse, and a later command asks again.
  }
}

/** As `askPrices`, for what a template may come to use. It needs no answer from the cloud, so it can go first. */
export async function expectPrices(session: Session, cloud: Cloud, template: Template): Promise<void> {
  const { billing } = definitionOf(cloud.provider);
  const { list, windowsDiskGb } = billing ?? {};
  if (!list) return;
  const billables = template.pools.flatMap((pool): Billable[] => {
    const { image, sizes, zone, disk, volumes = [] } = pool;
    // A wish has no types yet.
    const named = sizes.filter((size) => !isWishText(size));
    // The image is not resolved yet. If its name misleads, the plan asks for the right prices.
    const windows = /windows/i.test(image) || undefined;
    const root = { ...disk, sizeGb: disk.sizeGb ?? (windows && windowsDiskGb) ?? null };
    return [
      ...marketsOf(pool).flatMap((market) =>
        named.map((size): Billable => ({
          kind: 'machine',
          type: list.typeOf(size),
          size,
          spot: market === 'spot',
          zone,
          windows,
        })),
      ),
      ...[root, ...volumes].map(({ type, sizeGb }): Billable => ({ kind: 'disk', type, sizeGb })),
    ];
  });
  const shared = managedOf(template).map(({ origin }): Billable => ({
    kind: 'filesystem',
    type: (billing?.usualFilesystem?.(origin) ?? origin).type,
  }));
  await askPrices(session, cloud, [...billables, ...shared, { kind: 'address' }, { kind: 'nat' }]);
}

/** Notes that these are being fetched, so that no other command does the same. What could not be kept is not fetched. */
function claim({ store, clock }: Fetcher, cloud: Cloud, billables: readonly Billable[]): Promise<Slot[]> {
  const at = clock.now();
  const slots = billables.flatMap((one) => (writtenPrice(cloud, one) === null ? (slotOf(cloud, one) ?? []) : []));
  return asyncFilter(slots, (slot) => claimIfDue(store, slot, at));
}

export function fetchLimitOf(slots: readonly Slot[]): number {
  return slots.some(({ listed }) => isEveryMachine(listed)) ? everyMachineLimitMs : fetchLimitMs;
}

/** Keeps each answer as it arrives. It returns once time is up, whatever the cloud's SDK is doing. */
export async function fetchClaimed(
  { store, clouds, clock }: Fetcher,
  cloud: Cloud,
  slots: readonly Slot[],
  timeUp: AbortSignal,
): Promise<void> {
  const late = `The price list of ${cloud.name} did not answer within ${formatDuration(fetchLimitOf(slots))}.`;
  const currency = cloud.prices?.currency ?? null;
  const pricing = clouds.open(cloud).then((provider) => provider.pricing?.());
  const ask = async ({ listed }: Slot): Promise<Pick<Quote, 'price' | 'machines'>> => {
    const [list, asking] = [await pricing, { currency, signal: timeUp }];
    if (isEveryMachine(listed)) {
      const machines = await (await (await clouds.open(cloud)).sizing?.())?.prices?.(asking);
      return { price: null, ...(machines && { machines: { ...machines, asOf: clock.now() } }) };
    }
    const money = await list?.quote(listed, asking);
    return { price: money ? { ...money, asOf: clock.now() } : null };
  };

  await pLimit(mostInFlight).map(slots, async (slot) => {
    const fields = await unlessAborted(ask(slot), timeUp).then(
      (answer) => ({ state: 'answered' as const, ...answer, fault: null }),
      (error: unknown) => ({
        state: 'failed' as const,
        fault: timeUp.aborted ? late : messageOf(error).slice(0, longestFault),
      }),
    );
    // With its claim gone, the store may have been deleted, and a write would make it anew.
    if (await cachedQuote(store, slot)) await remember(store, slot, { ...fields, at: clock.now() });
  });
}
