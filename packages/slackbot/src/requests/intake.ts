import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@muster/core';

const rememberedKeys = 10_000;
const idleMs = 60;

// Leaves more than half of the three seconds in which a dialog must be opened.
const mostWaitMs = 1200;

/** Acknowledges requests before anything else, lets each in once, and knows which are still being worked on. */
export class Intake {
  readonly #log: (line: string) => void;
  readonly #seen = new Set<string>();
  readonly #working = new Set<Promise<unknown>>();
  #lastArrival = 0;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(log: (line: string) => void) {
    this.#log = log;
  }

  /** If the acknowledgement fails, Slack tells the person that their request did, and so nothing is done. */
  async take(key: string, ack: () => Promise<void>, work: () => Promise<unknown>): Promise<void> {
    const arrivedAt = (this.#lastArrival = Date.now());
    try {
      await ack();
    } catch (error) {
      return this.#log(`A request could not be acknowledged, and was dropped: ${messageOf(error)}`);
    }
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    for (const oldest of this.#seen) if (this.#seen.size <= rememberedKeys || !this.#seen.delete(oldest)) break;

    // Work starts one piece at a time, and gives way while more requests are arriving.
    this.#queue = this.#queue.then(async () => {
      do await sleep(1);
      while (Date.now() - this.#lastArrival < idleMs && Date.now() - arrivedAt < mostWaitMs);
    });
    const done = this.#queue
      .then(work)
      .catch((error: unknown) => this.#log(`A request could not be answered: ${messageOf(error)}`));
    this.#working.add(done);
    void done.finally(() => this.#working.delete(done));
  }

  idle(): Promise<unknown> {
    return Promise.all(this.#working);
  }
}
