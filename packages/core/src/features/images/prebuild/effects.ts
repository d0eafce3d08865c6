import { erasure } from '../../../engine/effects/erasures.ts';
import type { PlanState } from '../../../engine/effects/plan-state.ts';
import { noEffects, type StepEffects } from '../../../engine/effects/steps.ts';
import type { Start } from '../../../model/effects.ts';
import type { StepOf } from '../../../model/plan.ts';
import { portsOpened } from '../../clusters/index.ts';
import { sizesOf } from '../../nodes/index.ts';
import { buildsOf } from './builder.ts';

export function prebuildEffects(step: StepOf<'prebuild'>, { situation: { plan, present } }: PlanState): StepEffects {
  const builds = buildsOf({ cluster: plan.cluster, stages: [[step]] });
  const starts = builds.map(({ pool, cluster }): Start => ({
    action: 'add',
    pool,
    nodes: [cluster.name],
    sizes: sizesOf(cluster, pool),
  }));
  // A new cluster's own network shows the same port.
  const opens = present && builds[0] ? portsOpened(builds[0].cluster, null) : [];
  return { ...noEffects, starts, opens };
}

export function removalEffects({ image }: StepOf<'retirePrebuilt' | 'destroyPrebuilt'>): StepEffects {
  return { ...noEffects, erases: [erasure('prebuilt image', image.name, image.key)] };
}
