import type { Cluster } from '../model/cluster.ts';
import { takesSetup } from '../model/link.ts';
import type { Node } from '../model/node.ts';
import { noSuchPool } from '../model/target.ts';

const usualPools = ['ssh', 'login', 'frontend', 'master'];

export interface LoginNode {
  node: Node | null;
  /** Says why it is not the node that `ssh_to` asks for. */
  warning: string | null;
}

/** A stopped node counts, so that a cluster's name means the same node whether it is on or off. */
export function exists({ id, state, stray }: Node): boolean {
  return id !== null && !stray && state !== 'missing' && state !== 'deleting';
}

/** The node that a bare cluster's name means. */
export function loginNodeOf({ name, template }: Pick<Cluster, 'name' | 'template'>, nodes: readonly Node[]): LoginNode {
  const present = nodes.filter(exists).toSorted((a, b) => a.pool.localeCompare(b.pool, 'en') || a.number - b.number);
  const firstOf = (pool: string): Node | undefined => present.find((node) => node.pool === pool);
  const usual =
    usualPools.map(firstOf).find(Boolean) ??
    present.find(({ pool }) => takesSetup(template, pool)) ??
    present[0] ??
    null;
  const sshTo = template.access?.sshTo;
  if (sshTo === undefined) return { node: usual, warning: null };

  const named = present.find((node) => node.name === sshTo);
  if (named) return { node: named, warning: null };
  const pools = template.pools.map((pool) => pool.name);
  const pool = pools
    .toSorted((a, b) => b.length - a.length)
    .find((candidate) => sshTo.startsWith(candidate) && /^\d*$/.test(sshTo.slice(candidate.length)));
  if (pool === undefined) throw noSuchPool(`ssh_to: ${name}`, sshTo, pools);
  const node = firstOf(pool) ?? usual;
  if (!node || node.pool === sshTo) return { node, warning: null };
  const cause = pool === sshTo ? 'has no nodes' : 'is gone';
  return { node, warning: `ssh_to names ${sshTo}, which ${cause}, so ${node.name} is used.` };
}
