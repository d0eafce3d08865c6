import { MusterError } from './errors.ts';
import { formatRanges, mostNodes, nodeName, parseRanges } from './names.ts';
import { suggest } from './suggest.ts';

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

/** The nodes that a target means. A range may span holes, but must hold a node. */
export function select<T extends { name: string; pool: string; groups?: string[] }>(
  target: Target,
  pools: readonly string[],
  nodes: readonly T[],
): T[] {
  const { cluster, name, numbers } = target;
  if (name === null) return [...nodes];
  if (numbers) {
    if (!pools.includes(name)) throw noSuchPool(cluster, name, pools);
    const names = new Set(numbers.map((number) => nodeName(name, number)));
    const chosen = nodes.filter((node) => names.has(node.name));
    if (chosen.length > 0) return chosen;
    throw new MusterError(
      'usage',
      `${cluster} has no node in ${name}[${formatRanges(numbers, 3)}]. See its nodes with \`muster ls ${cluster}\`.`,
    );
  }
  if (pools.includes(name)) return nodes.filter((node) => node.pool === name);
  const chosen = nodes.filter((node) => node.name === name);
  if (chosen.length > 0) return chosen;
  const members = nodes.filter((node) => node.pool === name || node.groups?.includes(name));
  if (members.length > 0) return members;
  const padded = name.replace(/\d+$/, (digits) => digits.padStart(3, '0'));
  throw new MusterError(
    'usage',
    `${cluster} has no pool or node named ${name}. ${suggest(padded, [...pools, ...new Set(nodes.flatMap((node) => [node.name, ...(node.groups ?? [])]))])}`,
  );
}

export function noSuchPool(owner: string, name: string, pools: readonly string[]): MusterError {
  return new MusterError('usage', `${owner} has no pool named ${name}. ${suggest(name, pools)}`);
}

export function formatTarget({ cluster, name, numbers }: Target): string {
  return `${cluster}${name === null ? '' : `/${name}`}${numbers ? `[${formatRanges(numbers, 3)}]` : ''}`;
}
