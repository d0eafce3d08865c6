import { formatTimeLeft, hasEnded, type Lease } from '@muster/core';
import type { State } from '../state/state.ts';
import { clustersOf } from '../state/tree.ts';
import { minuteOf } from './ages.ts';
import { styled, type StyledLine } from './theme.ts';

const minuteMs = 60_000;
const soonMs = 10 * minuteMs;

/** The time to count a lease down from. Until its last minute that turns over with the clock, as all ages do. */
export function countdownAt(lease: Lease | null, now: number): number {
  if (!lease) return minuteOf(now);
  if (hasEnded(lease, now)) return Math.max(minuteOf(now), lease.endsAt);
  return lease.endsAt - now <= minuteMs ? now : minuteOf(now) + (lease.endsAt % minuteMs);
}

export function leaseInBrief(lease: Lease | null, now: number): StyledLine {
  if (!lease) return [];
  if (hasEnded(lease, now)) return [styled('  lease ended', 'busy')];
  const leftMs = lease.endsAt - countdownAt(lease, now);
  const tone = leftMs > soonMs ? 'faint' : lease.ending === 'off' ? 'busy' : 'bad';
  return [styled(`  ${lease.ending === 'off' ? 'off' : 'destroyed'} in ${formatTimeLeft(leftMs)}`, tone)];
}

/** Whether a lease is in its last minute, or will be within `aheadMs`. */
export function countsSeconds({ tree, now }: State, aheadMs: number): boolean {
  return clustersOf(tree).some(
    ({ summary: { lease } }) => lease && lease.endsAt > now && lease.endsAt - now <= minuteMs + aheadMs,
  );
}
