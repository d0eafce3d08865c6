import type { Fault } from '../../../base/errors.ts';
import { affordable, budgetNotices, isSpent } from '../../../engine/cost/budget.ts';
import type { Load } from '../../../engine/plan/facts.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Inventory } from '../../../model/inventory.ts';
import { hasEnded } from '../../../model/lease.ts';
import type { Estimate, PriceOf } from '../../../model/money.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import type { Lease, Notice } from '../../../model/policy.ts';
import type { QueueReading } from './autoscale/contract.ts';
import { followLoad } from './autoscale/follow.ts';
import { describeFailureStreak, isPaused, oneMore } from './backoff.ts';
import { overdue, ruleOnLease } from './lease.ts';
import type { Ending, Memory } from './memory.ts';
import type { Order, PolicyDecision } from './order.ts';
import { followSchedule } from './schedule.ts';

/** All that is known of a cluster at one tick. */
export interface Observation {
  now: number;
  cluster: Cluster;
  lease: Lease | null;
  /** What the lease goes by, if not `now`. */
  leaseTime?: number;
  inventory: Inventory | { fault: Fault };
  /** An operation is running on it, or was while it was listed. */
  busy: boolean;
  readings: readonly QueueReading[];
  /** By pool, once the lease has ended. */
  loads?: ReadonlyMap<string, Load>;
  priceOf: PriceOf;
  spent: Estimate;
  memory: Memory;
  /** Of the order that the memory has as given, once it is over. */
  ending: Ending | null;
}

export interface Decision extends PolicyDecision {
  memory: Memory;
}

/** A cloud that fails for less long is not worth a message to the team. */
const quietOutageMs = 600_000;

/** Turns a cluster's policies into at most one command: the lease's, else the schedule's, else that of its load. */
export function decide(observation: Observation): Decision {
  const { now, cluster, lease, inventory, spent } = observation;
  const notices = budgetNotices(cluster, spent, now);
  if ('fault' in inventory) {
    const { unlistedSince = now } = observation.memory;
    const text = `The policies of ${cluster.name} are not being applied, since it cannot be listed. ${inventory.fault.message}`;
    if (now - unlistedSince >= quietOutageMs) notices.push({ key: 'unlisted', kind: 'trouble', text });
    return { order: null, notices, memory: { ...observation.memory, unlistedSince } };
  }

  const ofLease = ruleOnLease(cluster, lease, inventory, observation.leaseTime ?? now, observation.loads);
  // No scheduler is asked while an operation runs, so what an ended lease has left is not known then.
  if (!observation.busy || !hasEnded(lease, now)) notices.push(...ofLease.notices);
  if (observation.busy) return { order: null, notices, memory: { ...observation.memory, unlistedSince: undefined } };

  const memory = afterOrder(observation);
  const nodes = nodesOf(cluster, inventory.machines);
  const { order, settled, resting } = followSchedule(now, cluster, nodes, memory.settled ?? {});
  const isOver = hasEnded(lease, now);
  const mayStart = !isOver && !cluster.destroying;
  if (!isOver && cluster.destroying) notices.push(halfDestroyed(cluster));
  const first = insist(observation, 'leaseSetback', ofLease.order, notices, memory);
  const scheduled = mayStart || (order?.request.command === 'power' && order.request.action === 'off') ? order : null;
  const ofTime =
    isOver || first.order
      ? first
      : insist(observation, 'setback', scheduled, first.notices, { ...first.memory, settled });
  if (!cluster.template.pools.some(({ autoscale }) => autoscale)) return ofTime;

  const readings = !mayStart || !followsLoad(cluster, nodes) ? [] : observation.readings;
  const { given } = observation.memory;
  const ofLoad = followLoad({
    now,
    cluster,
    nodes,
    readings: readings.map(({ pools, queue }) => ({
      pools: pools.filter((pool) => !resting.includes(pool)),
      queue,
    })),
    affordable: (pool) => (isSpent(cluster, spent) ? 0 : affordable(cluster, inventory, pool, observation.priceOf)),
    memory: memory.load,
    lastOrder:
      given?.policy === 'autoscale' && observation.ending ? { ...observation.ending, grows: given.grows } : null,
  });
  return {
    order: ofTime.order ?? ofLoad.order,
    notices: [...ofTime.notices, ...ofLoad.notices],
    memory: { ...ofTime.memory, load: ofLoad.memory },
  };
}

function halfDestroyed({ name }: Cluster): Notice {
  const text =
    `The destroy of ${name} did not finish, so no policy starts a node in it. ` +
    `Finish it with \`muster destroy ${name}\`, or keep it with \`muster up ${name}\`.`;
  return { key: 'half-destroyed', kind: 'trouble', text };
}

/** A cluster that is off has no scheduler to ask, and is not to be woken by its load. */
export function followsLoad({ template }: Cluster, nodes: readonly Node[]): boolean {
  const isOff =
    nodes.some(({ state }) => state === 'stopped' || state === 'stopping') &&
    !nodes.some(({ state }) => state === 'running');
  return !isOff && template.pools.some(({ autoscale }) => autoscale);
}

/** Takes the end of the lease's or the schedule's last order into account. */
function afterOrder({ memory: { given, unlistedSince: _, ...memory }, ending }: Observation): Memory {
  if (!given || !ending || given.policy === 'autoscale') return memory;
  const { state, message, command, endedAt } = ending;
  const slot = given.policy === 'lease' ? 'leaseSetback' : 'setback';
  // To cancel a scheduled change is a person's command too. Only `extend` puts off a lease.
  if (state === 'succeeded' || (state === 'cancelled' && given.settles))
    return { ...memory, [slot]: undefined, settled: { ...memory.settled, ...given.settles } };
  const earlier = memory[slot]?.reason === given.reason ? memory[slot] : undefined;
  const streak = oneMore(earlier, endedAt, message ?? `\`${command}\` ended as ${state}.`);
  return { ...memory, [slot]: { ...streak, reason: given.reason } };
}

/** An order that has failed is given again after a pause, for as long as its reason holds. */
function insist(
  { now, cluster, lease }: Observation,
  slot: 'setback' | 'leaseSetback',
  order: Order | null,
  notices: Notice[],
  memory: Memory,
): Decision {
  const streak = memory[slot];
  if (!order || streak?.reason !== order.reason) return { order, notices, memory: { ...memory, [slot]: undefined } };
  const text = `The ${order.policy} could not \`${order.command}\`. ${describeFailureStreak(streak)}`;
  const notice: Notice =
    lease && hasEnded(lease, now)
      ? overdue(cluster, lease, now, 'failed', text)
      : { key: `${order.policy}: ${order.reason}`, kind: 'trouble', text };
  const reported = [...notices, notice];
  if (!order.fallback || streak.fellBack)
    return { order: isPaused(streak, now) ? null : order, notices: reported, memory };
  return {
    order: { ...order.fallback, isFallback: true },
    notices: reported,
    memory: { ...memory, [slot]: { ...streak, fellBack: true } },
  };
}
