import { addTo } from '../../../base/grouping.ts';
import { listed, plural } from '../../../base/wording.ts';
import type { Cluster, NodeRef, Wanted } from '../../../model/cluster.ts';
import { isLeaving, type Machine } from '../../../model/inventory.ts';
import { formatNodes, isName, nameOf, nodeName, numberIn, placeOf } from '../../../model/names.ts';
import type { Change, Draft, Step } from '../../../model/plan.ts';
import type { StoredNode } from '../elasticluster/record.ts';

/** An entry of ElastiCluster's record, with its machine. */
export interface Find {
  entry: StoredNode;
  machine: Machine;
}

export interface MachineToClaim extends Find {
  node: NodeRef;
}

const mostNamed = 20;

/** Sorts the entries into those whose machines are free or this cluster's already, and notes on the others. */
export function sortEntries(
  entries: readonly StoredNode[],
  machines: ReadonlyMap<string, Machine>,
  record: Cluster | null,
  serialIds = false,
): { finds: Find[]; skipped: string[] } {
  const finds = new Map<string, Find>();
  const skipped = new Map<string, string[]>();
  const awaited = new Set(record?.unclaimed?.map(({ id }) => id));
  const objectionTo = ({ ips }: StoredNode, machine: Machine): string | null => {
    const { id, clusterId, clusterName, privateIp, publicIp } = machine;
    if (isLeaving(machine)) return 'the cloud has no such machine';
    if (finds.has(id)) return 'another entry has the same machine';
    const isElsewhere = ips.length > 0 && !ips.some((ip) => ip === privateIp || ip === publicIp);
    if (serialIds && clusterId === '' && isElsewhere)
      return 'the machine with its id has none of its `ips`, so it may be a different machine';
    if (clusterId === '') return record && !awaited.has(id) ? `${record.name} was adopted without it` : null;
    return clusterId === record?.id
      ? null
      : `it belongs to the Muster cluster ${isName(clusterName ?? '') ? `${clusterName}, ` : ''}${clusterId}`;
  };
  for (const entry of entries) {
    const machine = entry.id === null ? undefined : machines.get(entry.id);
    const absence = entry.id === null ? 'it never had a machine' : 'the cloud has no such machine';
    const reason = machine ? objectionTo(entry, machine) : absence;
    if (reason !== null) addTo(skipped, reason, entry.name);
    else if (machine) finds.set(machine.id, { entry, machine });
  }
  const notes = [...skipped].map(([reason, names]) => `Skipped, as ${reason}: ${listed(names, mostNamed)}.`);
  return { finds: [...finds.values()], skipped: notes };
}

/** A name that is its kind and a number gives the node that number. Any other gets a free one, and is kept if it can be. */
export function numberNodes(finds: readonly Find[]): MachineToClaim[] {
  const taken = new Set(finds.map(({ entry }) => entry.kind.toLowerCase()));
  const take = (name: string): boolean => !taken.has(name.toLowerCase()) && Boolean(taken.add(name.toLowerCase()));
  const numbers = finds.map(({ entry: { kind, name } }) => {
    const number = numberIn(kind, name);
    return number !== null && take(name) ? number : null;
  });
  const aliases = finds.map(({ entry: { name } }, index) => numbers[index] === null && isName(name) && take(name));
  const last = new Map<string, number>();
  return finds.map((find, index) => {
    const { kind: pool, name } = find.entry;
    let number = numbers[index] ?? null;
    for (let next = (last.get(pool) ?? 0) + 1; number === null; next++) {
      if (take(nodeName(pool, next))) number = next;
      last.set(pool, next);
    }
    return { ...find, node: { pool, number, ...(aliases[index] && { name }) } };
  });
}

/** The places that an earlier run gave them. */
export function placeAsRecorded(finds: readonly Find[], { wanted, unclaimed = [] }: Cluster): MachineToClaim[] {
  const awaited = new Map(unclaimed.map((node) => [node.id, node]));
  const places = new Map(wanted.map((node) => [placeOf(node), node]));
  return finds.flatMap((find) => {
    const node = places.get(placeOf(awaited.get(find.machine.id) ?? find.machine));
    return node ? [{ ...find, node }] : [];
  });
}

/** A type that its pool does not have is taken for its own, so that no rebuild shrinks it. */
export function wantedOf(members: readonly MachineToClaim[], { template, resolution }: Cluster): Wanted[] {
  return template.pools.flatMap(({ name }) => {
    const types = resolution.pools.find((pool) => pool.name === name)?.types ?? [];
    return members
      .filter(({ node }) => node.pool === name)
      .toSorted((a, b) => a.node.number - b.node.number)
      .map(({ node, machine: { type } }) => (types.includes(type) ? node : { ...node, sized: { size: type, type } }));
  });
}

export interface Claim {
  /** The record as it is to be, but for `unclaimed`. */
  cluster: Cluster;
  /** Those to tag. */
  due: MachineToClaim[];
  /** By address. */
  hostKeys: ReadonlyMap<string, string[]>;
  prepares: boolean;
  /** Whether there is nothing that an earlier run has not done. */
  finished: boolean;
}

export function planClaim({ cluster, due, hostKeys, prepares, finished }: Claim): Draft {
  const { name, template, wanted } = cluster;
  const scope = { pools: [], nodes: wanted.map(nameOf) };
  if (finished) return { cluster, stages: [], changes: [], notes: [], result: `${name} is adopted already.`, scope };

  const subjectOf = ({ node: { pool, number, name }, machine: { id } }: MachineToClaim): NodeRef & { id: string } => ({
    pool,
    number,
    ...(name !== undefined && { name }),
    id,
  });
  const nodes = due.map((member) => ({
    ...subjectOf(member),
    hostKeys: [...new Set(member.entry.ips.flatMap((ip) => hostKeys.get(ip) ?? []))],
  }));
  const claims: Step[] = [{ kind: 'claim', nodes }];
  const changes = template.pools.flatMap((pool): Change[] => {
    const own = formatNodes(nodes.filter((node) => node.pool === pool.name));
    return own ? [{ effect: 'change', subject: pool.name, text: `tag ${own}, with no restart` }] : [];
  });
  if (prepares) changes.unshift({ effect: 'add', subject: 'network', text: 'make what new nodes will need' });
  if (changes.length === 0) changes.push({ effect: 'change', subject: 'record', text: 'end the adoption' });
  const sized = wanted.filter((node) => node.sized);
  const renamed = due.filter(({ entry, node }) => entry.name !== nameOf(node));
  return {
    cluster: { ...cluster, unclaimed: due.map(subjectOf) },
    stages: prepares ? [[{ kind: 'prepare' }], claims] : [claims],
    changes,
    notes: [
      ...(sized.length > 0 ? [`These nodes keep a size that differs from their pool's: ${formatNodes(sized)}.`] : []),
      ...renamed.map(
        ({ entry, node }) => `The name ${entry.name} is taken or invalid, so that node is named ${nameOf(node)}.`,
      ),
      "ElastiCluster's own record is untouched. Do not use it on this cluster again: it will not know what Muster changes.",
    ],
    result: `${name} is adopted, with ${plural(wanted.length, 'node')}.`,
    scope,
  };
}
