import type { Clock } from '../model/clock.ts';
import { isTransient, toFault } from '../model/errors.ts';
import type { Machine } from '../model/inventory.ts';
import { unlessAborted } from './abandon.ts';

const mostFailures = 8;

/** Lists a cluster's machines for all of an operation's steps, which share each listing. */
export class Lookout {
  readonly #list: () => Promise<Machine[]>;
  readonly #pollMs: number;
  readonly #clock: Clock;
  readonly #signal: AbortSignal;
  /** The newest listing, unless a call has been made since it began. */
  #valid: Promise<Machine[]> | null = null;
  #queued: Promise<Machine[]> | null = null;
  #last: Promise<unknown> = Promise.resolve();
  #pauseMs = 0;

  constructor(list: () => Promise<Machine[]>, pollMs: number, clock: Clock, signal: AbortSignal) {
    this.#list = list;
    this.#pollMs = pollMs;
    this.#clock = clock;
    this.#signal = signal;
  }

  noteCall(): void {
    this.#valid = null;
    this.#pauseMs = 0;
  }

  /** A listing that began after the last call. */
  current(): Promise<Machine[]> {
    return this.#valid ?? this.next();
  }

  /** A listing that begins after now: at once after a call, then at a slowing pace. */
  next(): Promise<Machine[]> {
    this.#queued ??= this.#last.then(async () => {
      await this.#clock.sleep(this.#pauseMs, this.#signal);
      this.#pauseMs = Math.min(this.#pollMs, Math.max(this.#pollMs / 8, this.#pauseMs * 2));
      this.#queued = null;
      this.#valid = this.#listPatiently();
      this.#last = this.#valid.catch(() => undefined);
      return this.#valid;
    });
    return this.#queued;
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

export function backOff(pollMs: number, failures: number): number {
  return pollMs * Math.min(8, 2 ** (failures - 2));
}
