import { minuteMs } from '../../../base/clock.ts';
import { unlessAborted } from '../../../base/promises.ts';
import type { Session } from '../../../engine/session.ts';
import { formatTimeLeft, hasEnded } from '../../../model/lease.ts';
import type { Notice } from '../../../model/policy.ts';
import { decide, type Decision, type Observation } from '../rules/decide.ts';
import { patienceMs } from './observe.ts';

/** Clocks always differ a little, and a cloud's answer takes time. */
const toleranceMs = minuteMs;

/** As `decide`, but a lease and its grace end only once the cloud's clock agrees, since this machine's may have jumped. */
export async function decideByBothClocks({ clouds, clock }: Session, observation: Observation): Promise<Decision> {
  const { cluster, lease, now, memory } = observation;
  const decision = decide(observation);
  if (!decision.order || !hasEnded(lease, now)) return decision;
  const askedAt = clock.now();
  const provider = await clouds.open(cluster.cloud);
  const leadMs = askedAt - (await unlessAborted(provider.now(), AbortSignal.timeout(patienceMs)));
  if (leadMs <= toleranceMs) return decision;

  const text =
    `This machine's clock is ${formatTimeLeft(leadMs)} ahead of ${cluster.cloud.name}'s, ` +
    `so the lease of ${cluster.name} follows the cloud's clock. Set this machine's clock.`;
  const notice: Notice = { key: 'clock', kind: 'trouble', text };
  if (!hasEnded(lease, now - leadMs)) return { order: null, notices: [notice], memory };
  const later = decide({ ...observation, leaseTime: now - leadMs });
  return { ...later, notices: [...later.notices, notice] };
}
