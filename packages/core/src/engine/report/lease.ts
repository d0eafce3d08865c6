import { formatMoment } from '../../base/wording.ts';
import { fates, formatEnd, hasEnded } from '../../model/lease.ts';
import type { Lease } from '../../model/policy.ts';
import { span } from './layout.ts';
import type { Line, Span } from './report.ts';

/** What follows the word "lease". */
export function leaseSpan(lease: Lease, now: number): Span {
  const { endsAt, ending } = lease;
  if (!hasEnded(lease, now)) return span(`${fates[ending]} ${formatEnd(endsAt, now)}`);
  const fate =
    ending === 'off' ? '`muster tick` powers off each node that has no job' : 'it is destroyed once no job runs';
  return span(`ended at ${formatMoment(endsAt)}, so ${fate}`, 'busy');
}

export function leaseLines(lease: Lease | null, now: number): Line[] {
  return lease ? [[span('  lease: ', 'faint'), leaseSpan(lease, now)]] : [];
}

export function leaseJson(lease: Lease | null): object | null {
  return lease && { endsAt: new Date(lease.endsAt).toISOString(), ending: lease.ending, owner: lease.owner };
}
