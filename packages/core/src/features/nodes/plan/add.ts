import { MusterError } from '../../../base/errors.ts';
import { type Facts, requireNetwork } from '../../../engine/plan/facts.ts';
import { type Cluster, type Wanted, wantedIn } from '../../../model/cluster.ts';
import { isReplaceable } from '../../../model/failed-nodes.ts';
import { isName, nameOf, nameRule, nodeName, numberIn } from '../../../model/names.ts';
import { describeSize, type Node, nodesOf } from '../../../model/node.ts';
import type { Draft } from '../../../model/plan.ts';
import { describeOptions } from '../placement/wording.ts';
import { applyCounts } from './counts.ts';
import { describeImage } from './pool.ts';

export interface Addition {
  pool: string;
  name?: string | undefined;
  ip?: string | undefined;
  sized?: { size: string; type: string } | undefined;
}

/** The node that an addition has made already, if it names one. Giving the command again then changes nothing. */
export function addedBefore({ cluster, inventory }: Facts, { pool, name, ip, sized }: Addition): Node | undefined {
  const node = nodesOf(cluster, inventory.machines).find((candidate) => !candidate.stray && candidate.name === name);
  const fixed = node?.privateIp ?? cluster.wanted.find((wanted) => nameOf(wanted) === name)?.ip;
  return node?.pool === pool && (ip ?? fixed) === fixed && (sized?.type ?? node.type) === node.type ? node : undefined;
}

export function planAdd(facts: Facts, addition: Addition): Draft {
  const { cluster } = facts;
  const { pool, name, ip, sized } = addition;
  const scope = { pools: [pool], nodes: [] };
  const launch = (number: number): Draft['stages'] => [[{ kind: 'launch', pool, numbers: [number], required: null }]];
  const known = addedBefore(facts, addition);
  if (known) {
    const lacks =
      known.state === 'missing' || (known.state === 'failed' && isReplaceable(cluster, known, facts.now ?? Infinity));
    return {
      cluster,
      stages: lacks ? launch(known.number) : [],
      changes: lacks ? [{ effect: 'add', subject: pool, text: `replace ${known.name} (${known.state})` }] : [],
      notes: [],
      result: `${cluster.name} ${lacks ? 'now' : 'already'} has ${known.name}.`,
      scope,
    };
  }

  const before = wantedIn(cluster, pool);
  applyCounts(cluster.name, cluster.template, (of) => wantedIn(cluster, of), [{ pool, amount: 1, relative: true }]);
  requireNetwork(facts);
  const nodes = nodesOf(cluster, facts.inventory.machines);
  if (name !== undefined) requireFreeName(cluster, nodes, name, pool);
  const holder =
    ip === undefined
      ? undefined
      : (nodes.find((node) => node.privateIp === ip) ?? cluster.wanted.find((node) => (node.ip ?? node.lastIp) === ip));
  if (holder)
    throw new MusterError('usage', `${ip} is the address of ${cluster.name}/${nameOf(holder)}. Choose another.`);

  const taken = new Set(nodes.map((node) => nodeName(node.pool, node.number)));
  const given = name === undefined ? null : numberIn(pool, name);
  let number = given ?? Math.max(0, ...nodes.filter((node) => node.pool === pool).map((node) => node.number)) + 1;
  while (given === null && taken.has(nodeName(pool, number))) number++;
  const node: Wanted = {
    pool,
    number,
    ...(given === null && name !== undefined && { name }),
    ...(ip && { ip }),
    ...(sized && { sized }),
  };

  const spec = cluster.template.pools.find((candidate) => candidate.name === pool);
  const types = cluster.resolution.pools.find((candidate) => candidate.name === pool)?.types;
  const size = describeSize(sized?.size ?? spec?.sizes[0] ?? null, sized?.type ?? types?.[0] ?? null);
  // A fixed address decides the zone.
  const options = spec ? describeOptions(ip ? { ...spec, zones: undefined } : spec) : [];
  const traits = [size, describeImage(cluster, pool), ...options].join(', ');
  const text = `${before} -> ${before + 1}: start ${nameOf(node)} on ${traits}${ip ? `, at ${ip}` : ''}`;
  return {
    cluster: { ...cluster, wanted: [...cluster.wanted, node] },
    stages: launch(number),
    changes: [{ effect: 'add', subject: pool, text }],
    notes: [],
    result: `${cluster.name} now has ${nameOf(node)}.`,
    scope,
  };
}

/** A name must not be, or come to be, that of a pool or of another node. Host names ignore case. */
export function requireFreeName(cluster: Cluster, others: readonly Node[], name: string, pool: string): void {
  const refuse = (cause: string): MusterError =>
    new MusterError('usage', `${name} cannot be this node's name. ${cause}`);
  if (!isName(name)) throw refuse(nameRule);
  const lower = name.toLowerCase();
  const pools = cluster.template.pools.map((candidate) => candidate.name);
  if (
    others.some((node) => [node.name, nodeName(node.pool, node.number)].some((taken) => taken.toLowerCase() === lower))
  )
    throw refuse(`${cluster.name} has a node of that name. Choose another.`);
  const clash = pools.find(
    (other) =>
      other.toLowerCase() === lower || (numberIn(pool, name) === null && numberIn(other.toLowerCase(), lower) !== null),
  );
  if (clash !== undefined) throw refuse(`It belongs to the pool ${clash}. Choose another.`);
}
