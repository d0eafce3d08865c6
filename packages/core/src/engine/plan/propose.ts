import { MusterError } from '../../base/errors.ts';
import { shortId } from '../../base/ids.ts';
import type { LeaseRequest } from '../../features/leases/plan/lease.ts';
import { leased, orderOf } from '../../features/leases/request.ts';
import type { Cluster } from '../../model/cluster.ts';
import { describeFailed } from '../../model/failed-nodes.ts';
import { nodesOf } from '../../model/node.ts';
import { type Draft, hasWork, type Step } from '../../model/plan.ts';
import { definitionOf } from '../../providers/registry.ts';
import { busy } from '../../store/lock.ts';
import { listNow } from '../recent-listing.ts';
import type { Session } from '../session.ts';
import type { Proposal } from '../start.ts';
import { type PlanOptions, optionFlags, extendedPlan } from './extend.ts';
import { digestFacts, type Facts } from './facts.ts';
import { withFormerServers } from './former-servers.ts';

/** Gathers a cluster's facts, and has a planner work on them. */
export async function propose(
  session: Session,
  cluster: Cluster,
  command: string,
  planner: (facts: Facts) => Draft | Promise<Draft>,
  lease?: LeaseRequest,
): Promise<Proposal> {
  requireIdle(session, cluster);
  const order = orderOf(session, cluster);
  const recent = await listNow(session, cluster);
  const facts = { cluster, inventory: recent.inventory, now: session.clock.now() };
  const planned = withFormerServers(await planner(facts), facts);
  const draft = leased(session, cluster, command.startsWith('up ') ? undestroyed(planned) : planned, lease);
  if (!hasWork(draft)) requireNoneFailed(facts, draft);
  const { plan } = toProposal(draft, command, digestFacts(facts, draft.scope));
  return { plan: { ...plan, ...order }, resume: false, recent };
}

/** `up` takes back a destroy that did not finish. That may have deleted a part of the network that no listing shows. */
function undestroyed(draft: Draft): Draft {
  const { destroying, ...cluster } = draft.cluster;
  if (!destroying) return draft;
  const mending: Step[] = cluster.adoptedFrom === 'machines' ? [] : [{ kind: 'prepare' }];
  const text = `keep ${cluster.name}, whose destroy did not finish`;
  return {
    ...draft,
    cluster,
    stages: draft.stages.length > 0 ? draft.stages : [mending],
    changes: [...draft.changes, { effect: 'change', subject: 'record', text }],
  };
}

/** A pool with a failed node does not have its count, so finding nothing to do is no success. */
function requireNoneFailed({ cluster, inventory }: Facts, { scope }: Draft): void {
  const failed = nodesOf(cluster, inventory.machines).filter(
    ({ pool, state, stray }) => state === 'failed' && !stray && scope.pools.includes(pool),
  );
  if (failed.length > 0) throw new MusterError('refused', `${cluster.name}: ${describeFailed(cluster.name, failed)}`);
}

/** As `propose`, for a plan that starts or stops nodes. */
export function proposeExtended(
  session: Session,
  cluster: Cluster,
  command: string,
  options: PlanOptions,
  planner: (facts: Facts) => Draft,
  lease?: LeaseRequest,
): Promise<Proposal> {
  return propose(
    session,
    cluster,
    command + optionFlags(options),
    (facts) => extendedPlan(session, facts, options, planner),
    lease,
  );
}

export function toProposal(draft: Draft, command: string, facts: string | null): Proposal {
  const { simulated } = definitionOf(draft.cluster.cloud.provider);
  const result = simulated ? draft.result.replace(/\.$/, ' (simulated).') : draft.result;
  return { plan: { ...draft, result, id: shortId(), command, simulated, facts }, resume: false };
}

/** Spares the user a plan that could not be applied. Only the lock decides. */
export function requireIdle({ store, clock }: Session, { name, lastOperation }: Cluster): void {
  const running = lastOperation !== null && store.isRunning(lastOperation) ? store.operation(lastOperation) : null;
  if (running)
    throw busy(
      name,
      { ...running, actor: running.startedBy, operation: running.id, since: running.startedAt },
      clock.now(),
    );
}
