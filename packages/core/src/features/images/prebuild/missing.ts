import type { CommandSession } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { imagesInUse } from './resolution.ts';

/** The pools with `prebuild` that start their nodes from their base. */
export function poolsWithoutImage(cluster: Cluster): string[] {
  const inUse = imagesInUse(cluster);
  return cluster.template.pools.flatMap(({ name, prebuild }) => (prebuild && !inUse.has(name) ? name : []));
}

export function describeMissing({ name }: Cluster, pool: string): string {
  return `${name}/${pool} has no prebuilt image yet, so its new nodes start from its own image and install everything. \`muster up ${name}\` builds it.`;
}

export async function warnOfMissingImages({ store }: CommandSession, cluster: Cluster): Promise<string[]> {
  const pools = poolsWithoutImage(cluster);
  if (pools.length === 0 || cluster.destroying || (await store.isRunning(cluster.lastOperation))) return [];
  return pools.map((pool) => describeMissing(cluster, pool));
}
