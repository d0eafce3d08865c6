import type { Cluster } from '../../model/cluster.ts';
import type { Node } from '../../model/node.ts';
import type { ClusterView } from '../../model/view.ts';

/** Why a cluster is degraded, though its network and nodes may be well. Null if it is not. */
export type HealthCheck = (cluster: Cluster, nodes: readonly Node[]) => string | null;

/** Adds what features find wrong with a cluster. One that is changing, off or failed stays so. */
export function withHealth(checks: readonly HealthCheck[], cluster: Cluster, view: ClusterView): ClusterView {
  if (view.state !== 'ready' && view.state !== 'degraded') return view;
  const reasons = checks.flatMap((check) => check(cluster, view.nodes) ?? []);
  if (reasons.length === 0) return view;
  return { ...view, state: 'degraded', reason: [view.reason, ...reasons].filter(Boolean).join(', ') };
}
