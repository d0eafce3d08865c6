import { affordable, budgetNotices, isSpent } from '../cost/budget.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Fault } from '../model/errors.ts';
import type { Inventory } from '../model/inventory.ts';
import { hasEnded } from '../model/lease.ts';
import type { Estimate, PriceOf } from '../model/money.ts';
import { type Node, nodesOf } from '../model/node.ts';
import type { Lease } from '../model/policy.ts';
import { followLoad } from './autoscale/follow.ts';
import type { Reading } from './autoscale/contract.ts';
import { describeSetback, isPaused, oneMore } from './backoff.ts';
import { ruleOnLease } from './lease.ts';
import type { Ending, Memory } from './memory.ts';
import type { Notice, Order, Ruling } from './order.ts';
import { followSchedule } from './schedule.ts';

/** All that is known of a cluster at one tick. */
export interface Moment {
  now: number;
  cluster: Cluster;
  lease: Lease | null;
  inventory: Inventory | { fault: Fault };
  /** An operation is running on it, or was while it was listed. */
  busy: boolean;
  readings: readonly Reading[];
  priceOf: PriceOf;
  spent: Estimate;
  memory: Memory;
  /** Of the order that the memory has as given, once it is over. */
  ending: Ending | null;
}

export interface Decision extends Ruling {
  memory: Memory;
}

/** A cloud that fails for less long is not worth a message to the team. */
const quietOutageMs = 600_000;

/** Turns a cluster's policies into at most one command: the lease's, else the schedule's, else that of its load. */
export function decide(moment: Moment): Decision {
  const { now, cluster, lease, inventory, spent } = moment;
  const notices = budgetNotices(cluster, spent, now);
  if ('fault' in inventory) {
    const { unlistedSince = now } = moment.memory;
    const text = `The policies of ${cluster.name} are not being applied, since it cannot be listed. ${inventory.fault.message}`;
    if (now - unlistedSince >= quietOutageMs) notices.push({ key: 'unlisted', kind: 'trouble', text });
    return { order: null, notices, memory: { ...moment.memory, unlistedSince } };
  }

  const ofLease = ruleOnLease(cluster, lease, inventory, now);
  notices.push(...ofLease.notices);
  if (moment.busy) return { order: null, notices, memory: { ...moment.memory, unlistedSince: undefined } };

  const memory = afterOrder(moment);
  const nodes = nodesOf(cluster, inventory.machines);
  const { order, settled, resting } = followSchedule(now, cluster, nodes, memory.settled ?? {});
  const isOver = hasEnded(lease, now);
  const ofTime = isOver
    ? insist(moment, ofLease.order, notices, memory)
    : insist(moment, order, notices, { ...memory, settled });
  if (!cluster.template.pools.some(({ autoscale }) => autoscale)) return ofTime;

  const readings = isOver || !followsLoad(cluster, nodes) ? [] : moment.readings;
  const ofLoad = followLoad({
    now,
    cluster,
    nodes,
    readings: readings.map(({ pools, queue }) => ({
      pools: pools.filter((pool) => !resting.includes(pool)),
      queue,
    })),
    affordable: (pool) => (isSpent(cluster, spent) ? 0 : affordable(cluster, inventory, pool, moment.priceOf)),
    memory: memory.load,
    lastOrder: moment.memory.given?.policy === 'autoscale' ? moment.ending : null,
  });
  return {
    order: ofTime.order ?? ofLoad.order,
    notices: [...ofTime.notices, ...ofLoad.notices],
    memory: { ...ofTime.memory, load: ofLoad.memory },
  };
}

/** A cluster that is off has no scheduler to ask, and is not to be woken by its load. */
export function followsLoad({ template }: Cluster, nodes: readonly Node[]): boolean {
  const isOff =
    nodes.some(({ state }) => state === 'stopped' || state === 'stopping') &&
    !nodes.some(({ state }) => state === 'running');
  return !isOff && template.pools.some(({ autoscale }) => autoscale);
}

/** Takes the end of the lease's or the schedule's last order into account. */
function afterOrder({ memory: { given, unlistedSince: _, ...memory }, ending }: Moment): Memory {
  if (!given || !ending || given.policy === 'autoscale') return memory;
  const { state, message, command, endedAt } = ending;
  // To cancel a scheduled change is a person's command too. Only `extend` puts off a lease.
  if (state === 'succeeded' || (state === 'cancelled' && given.settles))
    return { ...memory, setback: undefined, settled: { ...memory.settled, ...given.settles } };
  const earlier = memory.setback?.reason === given.reason ? memory.setback : undefined;
  const setback = oneMore(earlier, endedAt, message ?? `\`${command}\` ended as ${state}.`);
  return { ...memory, setback: { ...setback, reason: given.reason } };
}

/** An order that has failed is given again after a pause, for as long as its reason holds. */
function insist({ now }: Moment, order: Order | null, notices: Notice[], { setback, ...memory }: Memory): Decision {
  if (!order || setback?.reason !== order.reason) return { order, notices, memory };
  const text = `The ${order.policy} could not \`${order.command}\`. ${describeSetback(setback)}`;
  return {
    order: isPaused(setback, now) ? null : order,
    notices: [...notices, { key: `${order.policy}: ${order.reason}`, kind: 'trouble', text }],
    memory: { ...memory, setback },
  };
}
