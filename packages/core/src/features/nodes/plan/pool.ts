import { entriesOf, type Facts } from '../../../engine/plan/facts.ts';
import type { Cluster, NodeRef, Wanted } from '../../../model/cluster.ts';
import { describeFailed, isReplaceable } from '../../../model/failed-nodes.ts';
import { formatNodes, nodeName, placeOf, refOf } from '../../../model/names.ts';
import { describeSize, type Node, type NodeState } from '../../../model/node.ts';
import type { Change, Step, StepOf } from '../../../model/plan.ts';
import type { SchedulerNode } from '../../../schedulers/contract.ts';
import { describeOptions } from '../placement/wording.ts';

/** What it takes to bring one pool to a count. */
export interface PoolMove {
  pool: string;
  before: number;
  kept: Node[];
  /** New numbers. */
  added: NodeRef[];
  /** Kept nodes that need a new machine, or whose machine is still starting. */
  restored: Node[];
  awaited: Node[];
  /** Kept nodes that have failed, and whose disks may hold data. */
  failed: Node[];
  /** Wanted until now. */
  dropped: Node[];
  /** Those of them that a person had drained, which go only when no other is left. */
  drained: Node[];
  /** Dropped earlier but never removed: those that a growing pool takes back, and those that are to go after all. */
  reclaimed: Node[];
  leftovers: Node[];
  /** Strays that Muster cannot vouch for, such as a copy made in the console, which takes the tags along. */
  strangers: Node[];
}

// The lower, the sooner a node goes when its pool shrinks.
const worth: Record<NodeState, number> = {
  missing: 0,
  deleting: 0,
  failed: 1,
  stopped: 2,
  stopping: 2,
  unknown: 3,
  pending: 3,
  running: 3,
};

const usefulness: Record<SchedulerNode['state'], number> = { down: 0, idle: 1, busy: 2 };

/** `taken` holds every name in the cluster, and gains the new ones: `gpu2001` could be of the pool `gpu` or `gpu2`. */
export function movePool(
  { cluster, loads, now = Infinity }: Facts,
  pool: string,
  count: number,
  allNodes: readonly Node[],
  taken: Set<string>,
): PoolMove {
  const load = loads?.get(pool);
  const nodes = allNodes.filter((node) => node.pool === pool);
  const wanted = nodes.filter((node) => !node.stray);
  const members = new Map(load && 'members' in load ? load.members?.map((member) => [member.node, member]) : []);
  const use = ({ name }: Node): number => usefulness[members.get(name)?.state ?? 'down'];
  const isDrained = ({ name, state }: Node): boolean =>
    worth[state] > worth.missing && members.get(name)?.drainedByPerson === true;
  const dropped = wanted
    .toSorted(
      (a, b) =>
        Number(isDrained(a)) - Number(isDrained(b)) ||
        worth[a.state] - worth[b.state] ||
        use(a) - use(b) ||
        b.number - a.number,
    )
    .slice(0, Math.max(0, wanted.length - count));
  const leaving = new Set(dropped);

  const earlier = new Set(cluster.dropped?.map(({ pool, number, id }) => id ?? nodeName(pool, number)));
  const wasDropped = (node: Node): boolean => earlier.has(node.id ?? '') || earlier.has(placeOf(node));
  const strays = nodes.filter((node) => node.stray);
  const wantedNames = new Set(wanted.map(placeOf));
  const reclaimed = strays
    .filter((node) => wasDropped(node) && worth[node.state] > worth.failed && !wantedNames.has(placeOf(node)))
    .filter((node, index, all) => node.name !== all[index - 1]?.name)
    .slice(0, Math.max(0, count - wanted.length));
  const taking = new Set(reclaimed);
  const kept = nodes.filter((node) => (node.stray ? taking.has(node) : !leaving.has(node)));

  const added: NodeRef[] = [];
  // Slurm is told the names of an autoscaled pool's nodes beforehand, so that pool fills the gaps in its numbers.
  const fillsGaps = cluster.template.pools.some(({ name, autoscale }) => name === pool && autoscale);
  const first = fillsGaps ? 1 : nodes.reduce((highest, node) => Math.max(highest, node.number), 0) + 1;
  for (let number = first; kept.length + added.length < count; number++) {
    if (taken.has(nodeName(pool, number))) continue;
    taken.add(nodeName(pool, number));
    added.push({ pool, number });
  }
  const failed = new Set(
    kept.filter((node) => node.state === 'failed' && (isDrained(node) || !isReplaceable(cluster, node, now))),
  );
  return {
    pool,
    before: wanted.length,
    kept,
    added,
    restored: kept.filter((node) => worth[node.state] <= worth.failed && !failed.has(node)),
    failed: [...failed],
    awaited: kept.filter((node) => node.state === 'pending'),
    dropped,
    drained: dropped.filter(isDrained),
    reclaimed,
    leftovers: strays.filter((node) => wasDropped(node) && !taking.has(node)),
    strangers: strays.filter((node) => !wasDropped(node)),
  };
}

export function wantedAfter(cluster: Cluster, moves: readonly PoolMove[]): Wanted[] {
  const entryOf = entriesOf(cluster);
  return cluster.template.pools.flatMap(({ name }) => {
    const move = moves.find(({ pool }) => pool === name);
    return move ? [...move.kept.map(entryOf), ...move.added] : cluster.wanted.filter(({ pool }) => pool === name);
  });
}

/** `settled` are the pools of which every node that was dropped earlier is leaving, taken back or gone. */
export function droppedAfter(
  cluster: Cluster,
  leaving: readonly Node[],
  settled: readonly string[],
): Cluster['dropped'] {
  const entryOf = entriesOf(cluster);
  const now = leaving.map((node) => ({ ...entryOf(node), id: node.id, ...(node.stray && { stray: true }) }));
  const places = new Set(now.map(placeOf));
  return [
    ...(cluster.dropped ?? []).filter((node) => !settled.includes(node.pool) && !places.has(placeOf(node))),
    ...now,
  ];
}

export function launchSteps(move: PoolMove, required: number | null): Step[] {
  const nodes = [...move.restored, ...move.awaited, ...move.reclaimed, ...move.added];
  const numbers = [...new Set(nodes.map((node) => node.number))].toSorted((a, b) => a - b);
  return numbers.length > 0 ? [{ kind: 'launch', pool: move.pool, numbers, required }] : [];
}

export function removeSteps(pool: string, nodes: readonly Node[]): StepOf<'remove'>[] {
  return nodes.length > 0
    ? [{ kind: 'remove', pool, nodes: nodes.map((node) => ({ ...refOf(node), id: node.id })) }]
    : [];
}

export function describeImage({ template, resolution }: Cluster, pool: string): string {
  const { image = '' } = template.pools.find(({ name }) => name === pool) ?? {};
  return resolution.pools.find(({ name }) => name === pool)?.base === undefined ? image : `prebuilt from ${image}`;
}

export function describeMove(cluster: Cluster, move: PoolMove): Change[] {
  const {
    pool: subject,
    before,
    kept,
    added,
    restored,
    awaited,
    failed,
    dropped,
    drained,
    reclaimed,
    leftovers,
  } = move;
  const pool = cluster.template.pools.find(({ name }) => name === subject);
  const types = cluster.resolution.pools.find(({ name }) => name === subject)?.types ?? [];
  const sizes = (pool?.sizes ?? []).map((size, index) => describeSize(size, types[index] ?? size)).join(' or ');
  const traits = [
    sizes,
    describeImage(cluster, subject),
    ...(pool ? describeOptions(pool) : []),
    pool?.publicIp && 'public address',
  ]
    .filter(Boolean)
    .join(', ');
  const counts = `${before} -> ${kept.length + added.length}`;

  const changes: Change[] = [];
  const say = (effect: Change['effect'], nodes: readonly NodeRef[], text: string): void => {
    if (nodes.length > 0) changes.push({ effect, subject, text });
  };
  say('add', added, `${counts}: start ${formatNodes(added)} on ${traits}`);
  say('remove', dropped, `${counts}: remove ${formatNodes(dropped)}${describeIdle(dropped)}`);
  say(
    'remove',
    drained,
    `that includes ${formatNodes(drained)}, which a person drained: no other node is left to remove`,
  );
  say('add', restored, `replace ${formatNodes(restored)}${describeIdle(restored)}`);
  say('keep', failed, `keep ${formatNodes(failed)} (${failed.length} failed)`);
  say('keep', awaited, `wait for ${formatNodes(awaited)} to start`);
  say('keep', reclaimed, `${counts}: keep ${formatNodes(reclaimed)}, whose removal did not finish`);
  say('remove', leftovers, `remove ${describeStrays(leftovers)}`);
  return changes;
}

function describeIdle(nodes: readonly Node[]): string {
  const states = [...new Set(nodes.map((node) => node.state))].filter((state) => state !== 'running');
  const parts = states.map((state) => `${nodes.filter((node) => node.state === state).length} ${state}`);
  return parts.length > 0 ? ` (${parts.join(', ')})` : '';
}

/** With ids, since a stray may share its name with a wanted node. */
export function describeStrays(strays: readonly Node[]): string {
  const ids = strays
    .slice(0, 5)
    .map((node) => node.id)
    .join(', ');
  return `stray ${formatNodes(strays)} (${ids}${strays.length > 5 ? ', ...' : ''})`;
}

export function noteStrays(strays: readonly Node[]): string[] {
  return strays.length > 0 ? [`Left alone: ${describeStrays(strays)}.`] : [];
}

export function noteFailed({ name }: Cluster, moves: readonly PoolMove[]): string[] {
  const failed = moves.flatMap((move) => move.failed);
  return failed.length > 0 ? [describeFailed(name, failed)] : [];
}
