import * as z from 'zod';
import { exponential } from '../../../base/retry.ts';
import { formatMoment } from '../../../base/wording.ts';

/** Failures in a row, and the time and cause of the last. */
export const failureStreakSchema = z.object({ failures: z.int(), at: z.number(), cause: z.string() });
export type FailureStreak = z.infer<typeof failureStreakSchema>;

const longestPauseMs = 3_600_000;
const backOff = exponential(120_000, longestPauseMs);

export function oneMore(streak: FailureStreak | undefined, at: number, cause: string): FailureStreak {
  return { failures: (streak?.failures ?? 0) + 1, at, cause };
}

export function retryAt({ failures, at }: FailureStreak): number {
  return at + backOff(failures - 1);
}

export function isPaused(streak: FailureStreak | undefined, now: number): boolean {
  return streak !== undefined && now < retryAt(streak);
}

/** Failures are forgotten once there has been no need to try again for a long while. */
export function unlessOld(streak: FailureStreak | undefined, now: number): FailureStreak | undefined {
  return streak && now < retryAt(streak) + longestPauseMs ? streak : undefined;
}

export function describeFailureStreak(streak: FailureStreak): string {
  return `The next try is not before ${formatMoment(retryAt(streak))}. ${streak.cause}`;
}
