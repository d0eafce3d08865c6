import { leavingScheduler, noEffects } from '../../engine/effects/steps.ts';
import type { Hooks } from '../../engine/hooks.ts';
import { withSoftwareSteps } from './plan/extend.ts';
import { runsAnsible } from './plan/setup.ts';
import { secretValuesOf } from './secret-vars.ts';
import { setUp } from './steps/setup.ts';
import { wake } from './steps/wake.ts';

export const hooks: Hooks = {
  steps: {
    setup: {
      run: setUp,
      effects: (_, planState) => ({ ...noEffects, outages: leavingScheduler(planState) }),
      cost: () => 'none',
      finishing: true,
    },
    wake: { run: wake, effects: () => noEffects, cost: () => 'none', finishing: true },
  },
  extendPlan: { software: withSoftwareSteps },
  async prepareStart(start) {
    const { session, plan, cluster, runnerInput } = start;
    if (!runsAnsible(plan)) return start;
    const secretValues = secretValuesOf(cluster.template, session.config().secrets);
    return { ...start, runnerInput: { ...runnerInput, secretValues } };
  },
};
