import { diskErasures } from '../../engine/effects/erasures.ts';
import { noEffects, outageOf } from '../../engine/effects/steps.ts';
import type { Hooks } from '../../engine/hooks.ts';
import { warnIfNamingFailed } from '../../engine/naming/warning.ts';
import { ofLaunch, ofPowerOn, resized } from './effects.ts';
import { relabel, rename } from './steps/edit.ts';
import { launch } from './steps/launch.ts';
import { nameAfterLaunch } from './steps/naming.ts';
import { power, recheckPowered, unmarkOff } from './steps/power.ts';
import { recount } from './steps/recount.ts';
import { remove } from './steps/remove.ts';
import { resize } from './steps/resize.ts';

export const hooks: Hooks = {
  steps: {
    launch: { run: launch, effects: ofLaunch, cost: (billed) => ({ billed }) },
    power: {
      run: power,
      effects: (step, planState) =>
        step.action === 'on'
          ? ofPowerOn(step.nodes, planState)
          : {
              ...noEffects,
              erases: step.removes ? diskErasures(planState, step.nodes) : [],
              outages: outageOf(step, planState),
            },
      cost: (billed) => ({ billed }),
    },
    remove: {
      run: remove,
      effects: (step, planState) => ({
        ...noEffects,
        erases: diskErasures(planState, step.nodes),
        outages: outageOf(step, planState),
      }),
      cost: (billed) => ({ billed }),
    },
    resize: {
      run: resize,
      effects: (step, planState) => ({
        ...noEffects,
        starts: resized(step, planState),
        outages: outageOf(step, planState),
      }),
      cost: (billed) => ({ billed }),
    },
    rename: {
      run: rename,
      effects: (step, planState) => ({ ...noEffects, outages: outageOf(step, planState) }),
      cost: () => 'none',
    },
    relabel: { run: relabel, effects: () => noEffects, cost: () => 'none' },
  },
  warnings: warnIfNamingFailed,
  duringStage: nameAfterLaunch,
  afterStage: unmarkOff,
  verifyResult: async (run, plan) => [...(await recount(run, plan.scope.pools)), ...(await recheckPowered(run, plan))],
};
