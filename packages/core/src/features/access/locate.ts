import type { Session } from '../../engine/session.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Node, nodesOf, withTheirVolumes } from '../../model/node.ts';
import type { SshDeps } from '../../ssh/client.ts';
import { requireReal } from '../../ssh/routes.ts';

export interface Located {
  means: SshDeps;
  nodes: Node[];
  pools: string[];
}

/** Asks the cloud where a cluster's nodes are now, since addresses change. */
export async function locateNodes({ clouds, store, clock }: Session, cluster: Cluster): Promise<Located> {
  requireReal(cluster);
  const [{ machines, volumes }, provider] = await Promise.all([clouds.inventory(cluster), clouds.providerOf(cluster)]);
  const pools = cluster.template.pools.map((pool) => pool.name);
  return { means: { provider, store, clock }, nodes: withTheirVolumes(nodesOf(cluster, machines), volumes), pools };
}
