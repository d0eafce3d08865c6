import { type Fault, MusterError, toFault } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import type { Limits } from '../../../engine/commands/parse.ts';
import { planRequest } from '../../../engine/commands/request.ts';
import type { Session } from '../../../engine/session.ts';
import { type Proposal, savePlan, startOperation } from '../../../engine/start.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { actorOf } from '../../../model/policy.ts';
import type { Order } from '../rules/order.ts';
import { patienceMs } from './observe.ts';

export interface TickOptions {
  /** Plans the orders and saves the plans, but starts and remembers nothing. */
  rehearse?: boolean;
  limits?: Limits;
  /** Nothing is started once it has aborted. */
  signal?: AbortSignal;
}

/** `deferred` means that something else got to the cluster first, and the next tick will look again. */
export type SubmittedOrder = Order &
  ({ fate: 'planned' | 'started'; proposal: Proposal } | { fate: 'refused' | 'deferred'; fault: Fault });

/** Plans an order as any command is planned, and starts it with its policy as the actor. */
export async function submit(
  own: Session,
  cluster: Cluster,
  order: Order,
  options: TickOptions,
): Promise<SubmittedOrder> {
  const session = { ...own, actor: actorOf(order.policy) };
  try {
    const proposal = await planOf(session, cluster, order);
    if (options.signal?.aborted) throw new MusterError('stale', 'The tick was interrupted.');
    if (options.rehearse) await savePlan(session, proposal);
    else await startOperation(session, proposal, { ...options.limits, reason: order.reason });
    return { ...order, fate: options.rehearse ? 'planned' : 'started', proposal };
  } catch (error) {
    const fault = toFault(error);
    return { ...order, fate: fault.kind === 'busy' || fault.kind === 'stale' ? 'deferred' : 'refused', fault };
  }
}

async function planOf(session: Session, { id, name, lastOperation }: Cluster, order: Order): Promise<Proposal> {
  const result = await unlessAborted(planRequest(session, order.request), AbortSignal.timeout(patienceMs));
  const [proposal] = result.kind === 'proposals' ? result.proposals : [];
  // The order names its cluster, and since it was decided that name may have gone to another.
  const isSame = proposal?.plan.cluster.id === id && proposal.plan.cluster.lastOperation === lastOperation;
  if (!isSame || proposal.plan.stages.length === 0) throw new MusterError('stale', `${name} has changed meanwhile.`);
  return proposal;
}
