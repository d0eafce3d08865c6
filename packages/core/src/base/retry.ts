import type { Clock } from './clock.ts';

/** The length of a pause in ms, by the number of pauses before it. */
export type BackOff = (round: number) => number;

export function exponential(firstMs: number, longestMs = Infinity, factor = 2): BackOff {
  return (round) => Math.min(longestMs, firstMs * factor ** round);
}

export function linear(stepMs: number): BackOff {
  return (round) => stepMs * (round + 1);
}

export interface RetryPolicy<Result = unknown> {
  clock: Pick<Clock, 'sleep'>;
  /** Ends a pause with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** A function also gets the last result or error, which may say how long to wait. */
  pauseMs: number | ((round: number, last: Result) => number);
  /** The most calls, the first included. Unlimited by default. */
  attempts?: number;
  /** No call follows once the pauses add up to this. Unlimited by default. */
  limitMs?: number;
}

/** Repeats a call until its result is final or the policy's limits are reached, and returns the last result. */
export async function poll<T>(
  { clock, signal, pauseMs, attempts = Infinity, limitMs = Infinity }: RetryPolicy<T>,
  call: () => Promise<T>,
  isFinal: (result: T) => boolean,
): Promise<T> {
  for (let round = 0, waitedMs = 0; ; round++) {
    const result = await call();
    if (isFinal(result) || round + 1 >= attempts || waitedMs >= limitMs) return result;
    const ms = typeof pauseMs === 'number' ? pauseMs : pauseMs(round, result);
    if (ms > 0) await clock.sleep(ms, signal);
    waitedMs += ms;
  }
}

/** Repeats a call while its error is retryable and the policy's limits allow, and then throws the last error. */
export async function retry<T>(
  { pauseMs, ...policy }: RetryPolicy,
  call: () => Promise<T>,
  isRetryable: (error: unknown) => boolean,
): Promise<T> {
  const last = await poll<{ ok: true; value: T; error?: undefined } | { ok: false; error: unknown }>(
    { ...policy, pauseMs: typeof pauseMs === 'number' ? pauseMs : (round, { error }) => pauseMs(round, error) },
    () =>
      call().then(
        (value) => ({ ok: true, value }),
        (error: unknown) => ({ ok: false, error }),
      ),
    ({ ok, error }) => ok || !isRetryable(error),
  );
  if (last.ok) return last.value;
  throw last.error;
}
