import { json } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import * as z from 'zod';
import { systemClock } from '../../../base/clock.ts';
import { listedSchema } from '../../../cloud/pricing.ts';
import { cloudSecretSchema } from '../../../model/secrets.ts';
import { cloudSchema } from '../../../model/template.ts';
import { Store } from '../../../store/store.ts';
import { spawnBackground } from '../../background.ts';
import { Clouds } from '../../clouds.ts';
import { cachedQuotes } from './cache.ts';
import { fetchClaimed, fetchLimitMs, fetchLimitOf } from './fetch.ts';

// Both ends of the hand-over to the process that fetches prices, which no command waits for.

export const pricerFlag = '--prices';

const requestSchema = z.object({
  cloud: cloudSchema,
  secret: cloudSecretSchema.optional(),
  slots: z.array(z.object({ key: z.string(), listed: listedSchema })),
});
type PriceRequest = z.infer<typeof requestSchema>;

/** `script` is the runner's. What is asked of one cloud in one go, as for each cluster of a listing, shares a process. */
export function pricerLauncher(script: string, home: string): (request: PriceRequest) => Promise<void> {
  const gathered = new Map<string, PriceRequest>();
  return async (request) => {
    const key = JSON.stringify(request.cloud);
    gathered.set(key, { ...request, slots: [...(gathered.get(key)?.slots ?? []), ...request.slots] });
    await setImmediate();
    const all = gathered.get(key);
    gathered.delete(key);
    if (all) await spawnBackground([script, pricerFlag, home], all);
  };
}

export async function servePricer(home: string): Promise<void> {
  const { cloud, secret, slots } = requestSchema.parse(await json(process.stdin));
  const clock = systemClock;
  const store = new Store(home, clock);
  if (!slots.some(await cachedQuotes(store))) return;
  if ((await store.lockShared(`prices.${cloud.provider}`, fetchLimitMs)) === null) return;
  const clouds = new Clouds({ home, clock }, () => secret);
  await fetchClaimed({ store, clock, clouds }, cloud, slots, AbortSignal.timeout(fetchLimitOf(slots)));
}
