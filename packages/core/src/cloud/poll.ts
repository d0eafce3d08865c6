import type { Clock } from '../base/clock.ts';
import { MusterError } from '../base/errors.ts';

export interface Patience {
  clock: Clock;
  signal: AbortSignal;
  /** Completes "Gave up waiting for". */
  awaited: string;
  limitMs: number;
}

/** Looks, with growing pauses, until there is an answer other than `undefined` or `false`. */
export async function pollUntil<T>(
  { clock, signal, awaited, limitMs }: Patience,
  look: () => Promise<T | undefined | false>,
): Promise<T> {
  for (let round = 0, waitedMs = 0; ; round++) {
    signal.throwIfAborted();
    const answer = await look();
    if (answer !== undefined && answer !== false) return answer;
    if (waitedMs >= limitMs) {
      throw new MusterError(
        'conflict',
        `Gave up waiting for ${awaited} after ${Math.round(limitMs / 60_000)} min. Look at it in the cloud's console, then try again.`,
      );
    }
    const pauseMs = Math.min(5000, 250 * 2 ** round);
    await clock.sleep(pauseMs, signal);
    waitedMs += pauseMs;
  }
}
