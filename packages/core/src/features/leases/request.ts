import { MusterError } from '../../base/errors.ts';
import type { Input } from '../../engine/commands/command.ts';
import { extendedPlan, planOptionsOf } from '../../engine/plan/extend.ts';
import { propose } from '../../engine/plan/propose.ts';
import { loadsOf, reachesSchedulers } from '../../engine/scheduler-queries.ts';
import type { CommandSession } from '../../engine/session.ts';
import type { Proposal } from '../../engine/start.ts';
import type { Cluster } from '../../model/cluster.ts';
import { formatTerm, readTerm, termRule } from '../../model/lease.ts';
import { nodesOf } from '../../model/node.ts';
import { type Draft, startsNodes } from '../../model/plan.ts';
import { isPolicyActor, type LeaseRequest } from '../../model/policy.ts';
import { leaseOf } from '../../store/snapshot.ts';
import { planLeaseEnd } from './plan/lease-end.ts';
import { withLease } from './plan/lease.ts';
import { workingPools } from './plan/shutdown.ts';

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
  { snapshot, clock, actor }: CommandSession,
  before: Cluster | null,
  draft: Draft,
  request: LeaseRequest | undefined,
): Draft {
  if (isPolicyActor(actor) || !(request || startsNodes(draft))) return draft;
  return withLease(draft, { before, lease: before && leaseOf(snapshot, before), now: clock.now() }, request);
}

export function proposeLeaseEnd(session: CommandSession, cluster: Cluster): Promise<Proposal> {
  return propose(session, cluster, `power off ${cluster.name}`, async (bare) => {
    const nodes = nodesOf(cluster, bare.inventory.machines);
    const pools = reachesSchedulers(session, cluster) ? workingPools(cluster, nodes) : [];
    const facts = { ...bare, loads: await loadsOf(session, bare, pools) };
    return extendedPlan(session, facts, { ...planOptionsOf(new Set(), false), setup: false }, planLeaseEnd, [
      'network',
    ]);
  });
}
