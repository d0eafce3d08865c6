import { MusterError } from '../base/errors.ts';
import { suggest } from '../base/suggest.ts';
import type { Cluster } from './cluster.ts';
import { formatRanges, mostNodes, parseRanges } from './names.ts';
import type { Node } from './node.ts';

/** `CLUSTER`, `CLUSTER/POOL`, `CLUSTER/NODE`, or a range such as `lab/compute[001-020]`. */
export interface Target {
  cluster: string;
  /** The pool or node, or what stands before a range. */
  name: string | null;
  numbers: number[] | null;
}

export function parseTarget(text: string): Target {
  const match = /^([^/[\]]+)(?:\/(?:([^/[\]]+)(?:\[([^\]]*)\])?)?)?$/.exec(text.trim());
  if (!match?.[1]) {
    throw new MusterError(
      'usage',
      `${text} is not a target. Write CLUSTER, CLUSTER/POOL, CLUSTER/NODE or a range such as lab/compute[001-020].`,
    );
  }
  const numbers = match[3] === undefined ? null : parseRanges(match[3]);
  if (match[3] !== undefined && !numbers) {
    throw new MusterError(
      'usage',
      `[${match[3]}] is not a range. Write it like [001-020] or [1,3,7-9], low to high, with at most ${mostNodes} nodes.`,
    );
  }
  return { cluster: match[1], name: match[2] ?? null, numbers };
}

interface Candidate {
  name: string;
  pool: string;
  number: number;
  groups?: string[];
  id?: string | null;
  privateIp?: string | null;
  publicIp?: string | null;
  sshPort?: number;
}

/** By its name, its id or an address. An id that is a path may be given by its last part. */
export function isMeant({ name, id, privateIp, publicIp, sshPort }: Candidate, word: string): boolean {
  const lower = word.toLowerCase();
  return (
    [name, privateIp, sshPort === undefined ? publicIp : `${publicIp}:${sshPort}`].includes(word) ||
    id?.toLowerCase() === lower ||
    id?.toLowerCase().endsWith(`/${lower}`) === true
  );
}

/** The nodes that a target means. A range may span gaps, but must hold a node. */
export function select<T extends Candidate>(target: Target, pools: readonly string[], nodes: readonly T[]): T[] {
  const { cluster, name, numbers } = target;
  if (name === null) return [...nodes];
  if (numbers) {
    if (!pools.includes(name)) throw noSuchPool(cluster, name, pools);
    const meant = new Set(numbers);
    const chosen = nodes.filter((node) => node.pool === name && meant.has(node.number));
    if (chosen.length > 0) return chosen;
    throw new MusterError(
      'usage',
      `${cluster} has no node in ${name}[${formatRanges(numbers, 3)}]. See its nodes with \`muster ls ${cluster}\`.`,
    );
  }
  if (pools.includes(name)) return nodes.filter((node) => node.pool === name);
  const chosen = nodes.filter((node) => isMeant(node, name));
  if (chosen.length > 0) return chosen;
  const members = nodes.filter((node) => node.pool === name || node.groups?.includes(name));
  if (members.length > 0) return members;
  const padded = name.replace(/\d+$/, (digits) => digits.padStart(3, '0'));
  throw new MusterError(
    'usage',
    `${cluster} has no pool or node named ${name}. ${suggest(padded, [...pools, ...new Set(nodes.flatMap((node) => [node.name, ...(node.groups ?? [])]))])}`,
  );
}

/** As `select`, but a word for one node must not fit two, as it does a node and a stray of its name. */
export function selectOne(target: Target, pools: readonly string[], nodes: readonly Node[]): Node[] {
  const chosen = select(target, pools, nodes);
  if (
    chosen.length < 2 ||
    target.numbers ||
    target.name === null ||
    chosen.every(({ pool, name }) => pool === target.name && name !== target.name)
  )
    return chosen;
  const lines = chosen.map(
    ({ id, name, state, stray }) =>
      `  ${target.cluster}/${id?.split('/').at(-1) ?? name}  (${name}, ${state}${stray ? ', stray' : ''})`,
  );
  throw new MusterError(
    'usage',
    [`${formatTarget(target)} could mean ${lines.length} machines. Choose one:`, ...lines].join('\n'),
  );
}

/** The cluster's own nodes that the targets mean, in its order. Naming a stray is refused. */
export function selectOwn({ name, template }: Cluster, targets: readonly Target[], nodes: readonly Node[]): Node[] {
  const pools = template.pools.map((pool) => pool.name);
  const chosen = new Set(
    targets.flatMap((target) => {
      const meant = select(target, pools, nodes);
      if (meant.length === 0 || meant.some(({ stray }) => !stray)) return meant;
      throw new MusterError(
        'refused',
        `${formatTarget(target)} is a stray: a machine that is not one of ${name}'s recorded nodes. \`muster rm\` removes it.`,
      );
    }),
  );
  return nodes.filter((node) => chosen.has(node) && !node.stray);
}

export function noSuchPool(owner: string, name: string, pools: readonly string[]): MusterError {
  return new MusterError('usage', `${owner} has no pool named ${name}. ${suggest(name, pools)}`);
}

export function formatTarget({ cluster, name, numbers }: Target): string {
  return `${cluster}${name === null ? '' : `/${name}`}${numbers ? `[${formatRanges(numbers, 3)}]` : ''}`;
}
