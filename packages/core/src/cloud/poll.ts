import type { Clock } from '../base/clock.ts';
import { MusterError } from '../base/errors.ts';
import { exponential, poll } from '../base/retry.ts';

export interface WaitOptions {
  clock: Clock;
  signal: AbortSignal;
  /** Completes "Timed out waiting for". */
  awaited: string;
  limitMs: number;
}

/** Polls, with growing pauses, until there is an answer other than `undefined` or `false`. */
export async function pollUntil<T>(
  { clock, signal, awaited, limitMs }: WaitOptions,
  look: () => Promise<T | undefined | false>,
): Promise<T> {
  const isAnswer = (answer: T | undefined | false): answer is T => answer !== undefined && answer !== false;
  const read = (): ReturnType<typeof look> => {
    signal.throwIfAborted();
    return look();
  };
  const answer = await poll({ clock, signal, pauseMs: exponential(250, 5000), limitMs }, read, isAnswer);
  if (isAnswer(answer)) return answer;
  throw new MusterError(
    'conflict',
    `Timed out waiting for ${awaited} after ${Math.round(limitMs / 60_000)} min. Look at it in the cloud's console, then try again.`,
  );
}
