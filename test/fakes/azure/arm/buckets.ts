import type { Clock } from '../../../../packages/core/src/base/clock.ts';
import type { Call, Reply } from './wire.ts';

const limits = {
  reads: { size: 250, perSecond: 25 },
  writes: { size: 200, perSecond: 10 },
  deletes: { size: 200, perSecond: 10 },
};

/** ARM's limits for one principal in each subscription. Compute's further limits are not here. */
export class Buckets {
  readonly #clock: Pick<Clock, 'now'>;
  readonly #levels = new Map<string, { tokens: number; at: number }>();

  constructor(clock: Pick<Clock, 'now'>) {
    this.#clock = clock;
  }

  /** Spends a token, or returns the refusal. */
  draw({ method, path }: Call): Reply | undefined {
    const kind = method === 'DELETE' ? 'deletes' : ['GET', 'HEAD'].includes(method) ? 'reads' : 'writes';
    const { size, perSecond } = limits[kind];
    const [key, at] = [`${path.split('/')[2]} ${kind}`, this.#clock.now()];
    const last = this.#levels.get(key) ?? { tokens: size, at };
    const tokens = Math.min(size, last.tokens + ((at - last.at) / 1000) * perSecond);
    this.#levels.set(key, { tokens: tokens >= 1 ? tokens - 1 : tokens, at });
    if (tokens >= 1) return undefined;
    const seconds = String(Math.ceil((1 - tokens) / perSecond));
    const message = `The subscription has used up its ${kind}. Try again after '${seconds}' seconds.`;
    return {
      status: 429,
      headers: { 'retry-after': seconds, [`x-ms-ratelimit-remaining-subscription-${kind}`]: '0' },
      body: { error: { code: 'SubscriptionRequestsThrottled', message } },
    };
  }
}
