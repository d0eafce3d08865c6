import type { Cluster } from '../model/cluster.ts';
import { definitionOf } from '../providers/registry.ts';

/** What the cluster's cloud keeps, and bills, when these nodes are removed. */
export function noteRemains({ cloud, template }: Cluster, nodes: readonly { pool: string }[]): string[] {
  const pools = template.pools.filter(({ name }) => nodes.some(({ pool }) => pool === name));
  const note = definitionOf(cloud.provider).noteOnRemoval?.(pools);
  return note === undefined ? [] : [note];
}
