import { leavingScheduler, noEffects } from '../../engine/effects/steps.ts';
import type { Hooks } from '../../engine/hooks.ts';
import { joinEarly } from './join/early.ts';
import { withSoftwareSteps } from './plan/extend.ts';
import { runsAnsible } from './plan/setup.ts';
import { withSecretValues } from './secret-vars.ts';
import { setUp } from './steps/setup.ts';
import { unmount } from './steps/unmount.ts';
import { wake } from './steps/wake.ts';

export const hooks: Hooks = {
  steps: {
    setup: {
      run: setUp,
      effects: (_, planState) => ({ ...noEffects, outages: leavingScheduler(planState) }),
      cost: () => 'none',
      finishing: true,
    },
    unmount: { run: unmount, effects: () => noEffects, cost: () => 'none' },
    wake: {
      run: wake,
      effects: () => noEffects,
      cost: () => 'none',
      finishing: true,
      // A node that came back as it was must take work again.
      runsAfterFailure: ({ always }) => always === true,
    },
  },
  duringStage: joinEarly,
  extendPlan: { software: withSoftwareSteps },
  prepareStart: async (start) => (runsAnsible(start.plan) ? withSecretValues(start) : start),
};
