import type { Cluster } from '../../model/cluster.ts';
import type { ClusterView } from '../../model/view.ts';
import type { Hooks } from '../hooks.ts';

/** Adds what features find wrong with a cluster. One that is changing, off or failed stays so. */
export function withDegradation(hooks: readonly Hooks[], cluster: Cluster, view: ClusterView): ClusterView {
  if (view.state !== 'ready' && view.state !== 'degraded') return view;
  const reasons = hooks.flatMap(({ whyDegraded }) => whyDegraded?.(cluster, view.nodes) ?? []);
  if (reasons.length === 0) return view;
  return { ...view, state: 'degraded', reason: [view.reason, ...reasons].filter(Boolean).join(', ') };
}
