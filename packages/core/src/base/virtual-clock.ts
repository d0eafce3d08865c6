import type { Clock } from './clock.ts';

interface Sleeper {
  until: number;
  wake: () => void;
}

/** A clock that jumps to the end of the shortest sleep whenever nothing else is left to do. */
export class VirtualClock implements Clock {
  #now: number;
  readonly #sleepers = new Set<Sleeper>();
  #jumping = false;

  constructor(now: number) {
    this.#now = now;
  }

  now(): number {
    return this.#now;
  }

  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const wake = (): void => {
        this.#sleepers.delete(sleeper);
        signal?.removeEventListener('abort', wake);
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      };
      const sleeper = { until: this.#now + Math.max(0, ms), wake };
      this.#sleepers.add(sleeper);
      signal?.addEventListener('abort', wake);
      if (signal?.aborted) wake();
      this.#scheduleJump();
    });
  }

  #scheduleJump(): void {
    if (this.#jumping || this.#sleepers.size === 0) return;
    this.#jumping = true;
    setImmediate(() => {
      this.#jumping = false;
      const [first] = [...this.#sleepers].toSorted((a, b) => a.until - b.until);
      this.#now = Math.max(this.#now, first?.until ?? 0);
      first?.wake();
      this.#scheduleJump();
    });
  }
}
