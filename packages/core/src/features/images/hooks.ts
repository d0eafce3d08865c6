import type { StepCost } from '../../engine/cost/project.ts';
import { erasure } from '../../engine/effects/erasures.ts';
import { noEffects } from '../../engine/effects/steps.ts';
import type { Hooks } from '../../engine/hooks.ts';
import { hasStep } from '../../model/plan.ts';
import { withSecretValues } from '../setup/index.ts';
import { withBuilderArgs } from './builders.ts';
import { removal } from './names.ts';
import { withResumeNote } from './plan/image.ts';
import { runImagePlan } from './run-plan.ts';
import { schemas } from './schemas.ts';
import { captureImage } from './steps/capture.ts';
import { removeImage } from './steps/remove.ts';
import { clearUpAfter } from './watcher.ts';

export const hooks: Hooks = {
  steps: {
    // A builder is made for its image, and holds nothing else.
    bake: {
      run: async (run, step) => (await import('./steps/bake.ts')).bake(run, step),
      effects: () => noEffects,
      cost: () => 'none',
    },
    captureImage: { run: captureImage, effects: () => noEffects, cost: storageCost },
    importImage: {
      run: async (run, step) => (await import('./steps/import.ts')).importImage(run, step),
      effects: () => noEffects,
      cost: storageCost,
    },
    removeImage: {
      run: removeImage,
      effects: ({ image, leftover }) => ({
        ...noEffects,
        erases: [{ ...erasure('image', image.name, image.key), everUsed: !leftover }],
      }),
      cost: storageCost,
    },
  },
  completions: {
    async image({ store }) {
      const plans = await store.plans.getMany(await store.operationIdsOf((cluster) => cluster.startsWith('image-')));
      return plans.flatMap(({ image }) => image?.name ?? []);
    },
  },
  temporaryMachines: ({ image }) => image && 'The builder',
  resumePlan: (session, plan) => withResumeNote(withBuilderArgs(session, plan)),
  prepareStart: async (start) => (hasStep(start.plan, 'bake') ? withSecretValues(start) : start),
  runPlan: (job) =>
    schemas.steps.some(({ shape }) => hasStep(job.plan, shape.kind.value)) ? runImagePlan(job) : undefined,
  adviseOnFailure: ({ image, cluster }, resume) =>
    image &&
    `${resume}. If part of ${image.name} is already in the cloud, it shows in \`muster image ls\` and may be billed. Remove it with \`${removal(image.name, cluster.cloud)}\`.`,
  afterRunnerExit: clearUpAfter,
};

function storageCost(): StepCost {
  return { unknown: "the image's storage" };
}
