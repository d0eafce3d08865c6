import { minuteMs } from '../base/clock.ts';
import type { AccessRule } from './config.ts';
import { longestTermMs } from './lease.ts';
import type { Lease } from './policy.ts';
import type { Template } from './template.ts';

/** The most time that a rule lets a lease have left. */
export function longestLease({ maxLeaseMs }: AccessRule, { expires }: Template): number {
  return maxLeaseMs ?? expires?.afterMs ?? longestTermMs;
}

/** The most that can be added within such a limit, now or later. Over a minute, it is in whole minutes. */
export function longestExtension(limitMs: number, lease: Lease | null, now: number): number {
  const roomMs = Math.max(0, limitMs - Math.max(0, (lease?.endsAt ?? now) - now));
  return roomMs - (roomMs % (roomMs < minuteMs ? 1000 : minuteMs));
}
