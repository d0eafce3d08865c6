import { type CloudSummary, formatAge, formatDuration, type Operation } from '@muster/core';

/** Coarse, so that a dashboard at rest has nothing to redraw. */
export function dataAge({ asOf, faults }: CloudSummary, now: number): string {
  if (asOf === null) return faults.length > 0 ? 'no data' : 'asking';
  const seconds = (now - asOf) / 1000;
  if (seconds >= 60) return `${formatAge(now - asOf)} old`;
  return seconds < 30 ? '<30s' : `${Math.floor(seconds / 15) * 15}s old`;
}

/** Ages are counted from the start of the minute, so that they all turn over with the clock. */
export function minuteOf(now: number): number {
  return now - (now % 60_000);
}

export function timeTaken({ startedAt, endedAt }: Operation, now: number): string {
  return formatDuration((endedAt ?? now) - startedAt);
}
