import pLimit from 'p-limit';
import { TokenBucket } from '../../base/bucket.ts';
import type { Clock } from '../../base/clock.ts';
import { requestRateOf } from './limits.ts';

type LimiterMiddleware = <Request, Reply>(
  next: (request: Request) => Promise<Reply>,
  context: { clientName?: string; commandName?: string },
) => (request: Request) => Promise<Reply>;

export interface SdkClient {
  middlewareStack: { add(middleware: LimiterMiddleware, options: { step: 'deserialize'; priority: 'high' }): void };
}

/** Returns a function that limits a client's calls: by one shared cap on concurrency, and by EC2's token buckets. */
export function openRateLimiter(clock: Clock, mostInFlight = Infinity): <T extends SdkClient>(client: T) => T {
  const inFlight = pLimit(mostInFlight);
  const buckets = new Map<string, TokenBucket>();
  const spend = async (action: string): Promise<void> => {
    const rate = requestRateOf(action);
    if (!rate) return;
    const bucket = buckets.get(action) ?? new TokenBucket(rate, clock);
    buckets.set(action, bucket);
    await bucket.spendInTurn();
  };
  const admit: LimiterMiddleware =
    (next, { clientName, commandName = '' }) =>
    async (request) => {
      if (clientName === 'EC2Client') await spend(commandName.replace(/Command$/, ''));
      return inFlight(() => next(request));
    };
  return (client) => {
    // This step runs for each attempt, and lasts until the reply's body has been read.
    client.middlewareStack.add(admit, { step: 'deserialize', priority: 'high' });
    return client;
  };
}
