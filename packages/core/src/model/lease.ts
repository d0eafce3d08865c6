import { dayMs, hourMs, minuteMs } from '../base/clock.ts';
import { millisecondsOf } from '../base/duration.ts';
import { formatMoment } from '../base/wording.ts';
import type { Lease } from './policy.ts';
import type { Template } from './template.ts';

export const longestTermMs: number = 365 * dayMs;
export const termRule = 'Write it with a unit, like 30m, 8h or 2d, from 1s to 365d.';

export function isTerm(ms: number): boolean {
  return ms >= 1000 && ms <= longestTermMs;
}

/** A lease's length, in milliseconds. A bare number is refused, since whoever writes `8` does not mean seconds. */
export function readTerm(text: string): number | undefined {
  const ms = /\d$/.test(text) ? undefined : millisecondsOf(text);
  return ms !== undefined && isTerm(ms) ? Math.round(ms) : undefined;
}

export function hasEnded(lease: Lease | null, now: number): boolean {
  return lease !== null && lease.endsAt <= now;
}

/** When a lease may end the jobs that still run. */
export function graceEndsAt({ expires }: Template, { endsAt }: Lease): number {
  return endsAt + (expires?.graceMs ?? Infinity);
}

/** A new one after each extension. */
export function warningKey({ endsAt }: Lease): string {
  return `lease-${endsAt}`;
}

export const fates: Record<Lease['ending'], string> = { off: 'powered off', destroy: 'destroyed' };

/** `8h`, `1m30s`, `2d12h`: as it could be typed. */
export function formatTerm(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const counts = { d: seconds / 86_400, h: (seconds / 3600) % 24, m: (seconds / 60) % 60, s: seconds % 60 };
  const parts = Object.entries(counts).flatMap(([unit, count]) => (count >= 1 ? `${Math.floor(count)}${unit}` : []));
  return parts.join('') || '0s';
}

/** To the nearest second in the last minute, minute in the last day, and hour before that. */
export function formatTimeLeft(ms: number): string {
  const stepMs = ms < minuteMs ? 1000 : ms < dayMs ? minuteMs : hourMs;
  return formatTerm(Math.round(ms / stepMs) * stepMs);
}

/** `in 2h, at 2031-05-06 17:00 UTC`. */
export function formatEnd(endsAt: number, now: number): string {
  return `in ${formatTimeLeft(endsAt - now)}, at ${formatMoment(endsAt)}`;
}
