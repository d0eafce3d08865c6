import { formatAge, plural } from '../../../../base/wording.ts';
import type { Cluster } from '../../../../model/cluster.ts';
import { declaredDrain } from '../../../../model/drain.ts';
import { formatNodes } from '../../../../model/names.ts';
import type { Node } from '../../../../model/node.ts';
import { formatTarget } from '../../../../model/target.ts';
import { type Order, orderFor } from '../order.ts';
import type { Watched } from './nodes.ts';
import { type PoolState, standingAs } from './pool.ts';

// The commands that packed pools call for.

export function growth(cluster: Cluster, state: PoolState): Order | null {
  const { pool, watched, supply, short } = state;
  // Where nobody knows what a node offers, one is started to find out.
  const isBlind = Object.values(supply.shape).includes(Infinity);
  const mostBlind = Math.max(short, standingAs(state, 'joining').length > 0 ? 0 : 1);
  const added = isBlind ? Math.min(supply.added, mostBlind) : supply.added;
  if (added === 0) return null;
  const dead = standingAs(state, 'dead');
  const alive = watched.length - dead.length;
  // A lower count drops dead nodes, of which one may be a person's.
  const count = Math.max(alive + added, dead.some(({ personal }) => personal) ? watched.length : pool.min);
  if (count - alive > supply.affordable || count > (pool.max ?? 0)) return null;

  const { served } = supply;
  const noun = declaredDrain(pool)?.kind === 'kubernetes' ? 'pod' : 'job';
  const waiting = `${plural(served, noun)} ${served === 1 ? 'is' : 'are'} waiting`;
  const reason =
    added === short
      ? `${pool.name} needs ${plural(short, 'more node')} to reach its min of ${pool.min}.`
      : isBlind
        ? `${waiting}. One node is started first, to learn its CPUs and memory.`
        : `${waiting}, which need${served === 1 ? 's' : ''} ${plural(added - short, 'more node')}.`;
  return orderFor('autoscale', { command: 'scale', cluster: cluster.name, counts: { [pool.name]: count } }, reason);
}

/** The nodes that should go: the broken, and then the longest idle, as far as `min` allows. */
export function leaving(state: PoolState): Watched[] {
  const { pool, watched, bins } = state;
  const isFree = ({ personal, worker }: Watched): boolean => !personal && !worker?.holders.length;
  // A cloud's list can lag, so a node is seen dead twice. Whatever the scheduler still has on it has ended.
  const dead = standingAs(state, 'dead').filter(({ personal, forMs }) => !personal && forMs > 0);
  const broken = [...dead, ...standingAs(state, 'lost').filter(isFree)].slice(
    0,
    Math.max(0, watched.length - pool.min),
  );
  const sound = standingAs(state, 'idle', 'busy', 'off').length;
  const idle = standingAs(state, 'idle')
    .filter((one) => isFree(one) && one.forMs >= (pool.autoscale?.idleMs ?? Infinity) && !bins.get(one)?.taken)
    .toSorted((a, b) => b.forMs - a.forMs || b.node.number - a.node.number);
  return [...broken, ...idle.slice(0, Math.max(0, sound - pool.min))];
}

export function removal(cluster: Cluster, all: readonly Node[], states: readonly PoolState[]): Order | null {
  const chosen = states.flatMap(leaving);
  if (chosen.length === 0) return null;
  const strays = new Set(all.flatMap(({ stray, name }) => (stray ? name : [])));
  const targets = states.flatMap(({ pool }) => {
    const nodes = chosen
      .flatMap(({ node }) => (node.pool === pool.name ? node : []))
      .sort((a, b) => a.number - b.number);
    const [first] = nodes;
    if (!first) return [];
    // A range never means a stray, as a name may.
    const byName = nodes.length === 1 && !strays.has(first.name);
    return formatTarget({
      cluster: cluster.name,
      name: byName ? first.name : pool.name,
      numbers: byName ? null : nodes.map(({ number }) => number),
    });
  });
  const clause = (standing: Watched['standing'], say: (forMs: number) => string): string[] => {
    const some = chosen.filter((one) => one.standing === standing);
    const subject =
      some.length === 1 ? `${formatNodes(some.map(({ node }) => node))} has` : `${some.length} nodes have`;
    const forMs = some.reduce((least, one) => Math.min(least, one.forMs), Infinity);
    return some.length > 0 ? [`${subject} ${say(forMs)}.`] : [];
  };
  const reason = [
    ...clause('idle', (forMs) => `been idle for ${formatAge(forMs)}`),
    ...clause('lost', () => 'been out of service for too long'),
    ...clause('dead', () => 'failed or gone missing'),
  ].join(' ');
  return orderFor('autoscale', { command: 'rm', targets }, reason);
}
