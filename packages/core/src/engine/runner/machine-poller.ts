import type { Clock } from '../../base/clock.ts';
import { isTransient, toFault } from '../../base/errors.ts';
import { unlessAborted } from '../../base/promises.ts';
import { exponential } from '../../base/retry.ts';
import type { Machine } from '../../model/inventory.ts';

const mostFailures = 8;

/** For how many polls a listing gives way to a call in flight, which may hang. */
const mostPollsYielded = 5;

/** Lists a cluster's machines for all of an operation's steps, which share each listing. */
export class MachinePoller {
  readonly #list: () => Promise<Machine[]>;
  readonly #pollMs: number;
  readonly #clock: Clock;
  readonly #signal: AbortSignal;
  /** The newest listing, unless a call has been made since it began. */
  #valid: Promise<Machine[]> | null = null;
  #queued: Promise<Machine[]> | null = null;
  #last: Promise<unknown> = Promise.resolve();
  #pauseMs = 0;
  readonly #calls = new Set<Promise<unknown>>();

  constructor(list: () => Promise<Machine[]>, pollMs: number, clock: Clock, signal: AbortSignal) {
    this.#list = list;
    this.#pollMs = pollMs;
    this.#clock = clock;
    this.#signal = signal;
  }

  beginWith(listing: Machine[]): void {
    this.#valid = Promise.resolve(listing);
  }

  /** Takes note of a call that changes the cloud, whose end puts every earlier listing out of date. */
  during<T>(call: Promise<T>): Promise<T> {
    const noted = call.finally(() => {
      this.#calls.delete(noted);
      this.#valid = null;
      this.#pauseMs = 0;
    });
    this.#calls.add(noted);
    return noted;
  }

  /** A listing that began after the last call. */
  current(): Promise<Machine[]> {
    return this.#valid ?? this.next();
  }

  /** A listing that begins after now: at once after a call, then at a slowing pace. */
  next(): Promise<Machine[]> {
    this.#queued ??= this.#last.then(async () => {
      await this.#clock.sleep(this.#pauseMs, this.#signal);
      if (this.#calls.size > 0) await this.#yieldToCalls();
      this.#pauseMs = Math.min(this.#pollMs, Math.max(this.#pollMs / 8, this.#pauseMs * 2));
      this.#queued = null;
      this.#valid = this.#listPatiently();
      this.#last = this.#valid.catch(() => undefined);
      return this.#valid;
    });
    return this.#queued;
  }

  async #yieldToCalls(): Promise<void> {
    // Those that begin later are not waited for, or a long launch would never be looked at.
    for (const call of Array.from(this.#calls)) {
      const over = new AbortController();
      const patience = this.#clock.sleep(this.#pollMs * mostPollsYielded, over.signal);
      const ended = Promise.race([Promise.allSettled([call]), patience]);
      await unlessAborted(ended, this.#signal).finally(() => over.abort());
      if (this.#calls.has(call)) return;
    }
  }

  async #listPatiently(): Promise<Machine[]> {
    for (let failures = 1; ; failures++) {
      try {
        return await unlessAborted(this.#list(), this.#signal);
      } catch (error) {
        if (this.#signal.aborted || !isTransient(toFault(error)) || failures === mostFailures) throw error;
        await this.#clock.sleep(backOff(this.#pollMs, failures), this.#signal);
      }
    }
  }
}

const indexes = new WeakMap<readonly Machine[], Map<string, Machine>>();

/** Made once for each listing, however many batches are being watched. */
export function byId(listing: readonly Machine[]): ReadonlyMap<string, Machine> {
  const index = indexes.get(listing) ?? new Map(listing.map((machine) => [machine.id, machine]));
  indexes.set(listing, index);
  return index;
}

export function backOff(pollMs: number, failures: number): number {
  return exponential(pollMs / 4, pollMs * 8)(failures);
}
