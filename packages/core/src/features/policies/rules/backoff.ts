import * as z from 'zod';
import { exponential } from '../../../base/retry.ts';
import { formatMoment } from '../../../base/wording.ts';

/** Failures in a row, and the time and cause of the last. */
export const setbackSchema = z.object({ failures: z.int(), at: z.number(), cause: z.string() });
export type Setback = z.infer<typeof setbackSchema>;

const longestPauseMs = 3_600_000;
const backOff = exponential(120_000, longestPauseMs);

export function oneMore(setback: Setback | undefined, at: number, cause: string): Setback {
  return { failures: (setback?.failures ?? 0) + 1, at, cause };
}

export function retryAt({ failures, at }: Setback): number {
  return at + backOff(failures - 1);
}

export function isPaused(setback: Setback | undefined, now: number): boolean {
  return setback !== undefined && now < retryAt(setback);
}

/** Failures are forgotten once there has been no need to try again for a long while. */
export function unlessOld(setback: Setback | undefined, now: number): Setback | undefined {
  return setback && now < retryAt(setback) + longestPauseMs ? setback : undefined;
}

export function describeSetback(setback: Setback): string {
  return `The next try is not before ${formatMoment(retryAt(setback))}. ${setback.cause}`;
}
