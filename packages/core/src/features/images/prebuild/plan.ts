import type { Planning } from '../../../engine/plan/extend.ts';
import type { Draft } from '../../../model/plan.ts';
import { describeMissing, poolsWithoutImage } from './missing.ts';
import { withAllRemoved, withUnusedRemoved } from './plan-removals.ts';

/** `up` builds what is missing, `destroy` removes every image, and any plan removes an old one with its last node. */
export async function withPrebuiltImages(draft: Draft, planning: Planning): Promise<Draft> {
  const { cluster } = draft;
  const pools = [...planning.facts.cluster.template.pools, ...cluster.template.pools];
  if (!cluster.prebuilt?.length && !pools.some(({ prebuild }) => prebuild)) return draft;
  if (draft.destroys) return withAllRemoved(draft, planning.session);
  if (planning.options.prebuilds) return (await import('./plan-builds.ts')).withBuilds(draft, planning);

  const steps = draft.stages.flat();
  const notes = poolsWithoutImage(cluster)
    .filter((pool) => steps.some((step) => step.kind === 'launch' && step.pool === pool))
    .map((pool) => describeMissing(cluster, pool));
  const noted = { ...draft, notes: [...draft.notes, ...notes] };
  return steps.some(({ kind }) => kind === 'remove')
    ? withUnusedRemoved(noted, planning.facts, cluster.prebuilt ?? [])
    : noted;
}
