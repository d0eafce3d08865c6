import pLimit from 'p-limit';
import { Bucket } from '../../base/bucket.ts';
import type { Clock } from '../../base/clock.ts';
import { requestRateOf } from './limits.ts';

type Middleware = <Request, Reply>(
  next: (request: Request) => Promise<Reply>,
  context: { clientName?: string; commandName?: string },
) => (request: Request) => Promise<Reply>;

export interface Client {
  middlewareStack: { add(middleware: Middleware, options: { step: 'deserialize'; priority: 'high' }): void };
}

/** Returns a function that puts a client behind one shared cap on calls in flight, and behind EC2's request buckets. */
export function openGate(clock: Clock, mostInFlight = Infinity): <T extends Client>(client: T) => T {
  const inFlight = pLimit(mostInFlight);
  const buckets = new Map<string, Bucket>();
  const spend = async (action: string): Promise<void> => {
    const rate = requestRateOf(action);
    if (!rate) return;
    const bucket = buckets.get(action) ?? new Bucket(rate, clock);
    buckets.set(action, bucket);
    await bucket.spendInTurn();
  };
  const admit: Middleware =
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
