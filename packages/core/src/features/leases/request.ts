import { MusterError } from '../../base/errors.ts';
import type { Input } from '../../engine/commands/command.ts';
import type { Session } from '../../engine/session.ts';
import type { Cluster } from '../../model/cluster.ts';
import { formatTerm, hasEnded, readTerm, termRule } from '../../model/lease.ts';
import type { Draft, Plan } from '../../model/plan.ts';
import { actorOf, isPolicyActor, policyNames } from '../../model/policy.ts';
import { leaseOf } from '../../store/leases.ts';
import { type LeaseRequest, startsNodes, withLease } from './plan/lease.ts';

/** `lead` is what stands before the text on the command line. */
export function requireTerm(text: string, lead = ''): number {
  const ms = readTerm(text.trim());
  if (ms === undefined)
    throw new MusterError('usage', `${lead}${text.slice(0, 80)} is not a lease's length. ${termRule}`);
  return ms;
}

export function leaseRequestOf({ values }: Input): LeaseRequest {
  const text = values.get('for');
  return { forMs: text === undefined ? undefined : requireTerm(text, '--for ') };
}

/** The flag that belongs in a plan's command line. */
export function leaseFlag(request: LeaseRequest | undefined): string {
  return request?.forMs === undefined ? '' : ` --for ${formatTerm(request.forMs)}`;
}

/** A policy's command leaves the lease alone, and so does one that neither speaks of it nor starts a node. */
export function leased(
  { store, clock, actor }: Session,
  before: Cluster | null,
  draft: Draft,
  request: LeaseRequest | undefined,
): Draft {
  if (isPolicyActor(actor) || !(request || startsNodes(draft))) return draft;
  return withLease(draft, { before, lease: before && leaseOf(store, before), now: clock.now() }, request);
}

/** Says in a policy's plan what it rests on, for whoever applies it. */
export function orderOf({ store, clock, actor }: Session, cluster: Cluster): Pick<Plan, 'order'> {
  const policy = policyNames.find((name) => actorOf(name) === actor);
  if (!policy) return {};
  const lease = leaseOf(store, cluster);
  return { order: { policy, endsAt: lease?.endsAt ?? null, ended: hasEnded(lease, clock.now()) } };
}
