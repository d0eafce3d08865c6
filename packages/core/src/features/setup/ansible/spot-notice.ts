import type { Cluster } from '../../../model/cluster.ts';
import type { Node } from '../../../model/node.ts';
import { isSpot } from '../../../model/spot.ts';
import { definitionOf } from '../../../providers/registry.ts';

/** Undefined unless the node's machine is one that its cloud may take back. */
export function noticeCheckOf(
  cluster: Pick<Cluster, 'template' | 'earlier'> & Partial<Pick<Cluster, 'cloud'>>,
  node: Node,
): string | undefined {
  return cluster.cloud && isSpot(cluster, node) ? definitionOf(cluster.cloud.provider).noticeCheck : undefined;
}
