import type { Clock } from './clock.ts';

export interface BucketRate {
  /** The tokens in a full bucket. */
  burst: number;
  perSecond: number;
}

/** A local model of one of a cloud's token buckets. It starts full. */
export class TokenBucket {
  readonly rate: BucketRate;
  readonly #clock: Clock;
  #tokens: number;
  #countedAt: number;

  constructor(rate: BucketRate, clock: Clock) {
    this.rate = rate;
    this.#clock = clock;
    this.#tokens = rate.burst;
    this.#countedAt = clock.now();
  }

  level(): number {
    const now = this.#clock.now();
    // The system's clock can be set back.
    const refill = (Math.max(0, now - this.#countedAt) * this.rate.perSecond) / 1000;
    this.#countedAt = now;
    this.#tokens = Math.min(this.rate.burst, this.#tokens + refill);
    return this.#tokens;
  }

  /** A negative number spends. */
  add(tokens: number): void {
    this.#tokens = this.level() + tokens;
  }

  /** Spends a token first and waits afterwards, so that callers queue behind the debt. */
  async spendInTurn(): Promise<void> {
    this.add(-1);
    const debt = -this.level();
    if (debt > 0) await this.#clock.sleep((debt * 1000) / this.rate.perSecond);
  }

  async untilItHolds(tokens: number, signal?: AbortSignal): Promise<void> {
    for (let lack = tokens - this.level(); lack > 0; lack = tokens - this.level())
      await this.#clock.sleep(Math.ceil((lack * 1000) / this.rate.perSecond), signal);
  }
}
