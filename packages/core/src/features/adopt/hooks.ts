import { noEffects } from '../../engine/effects/steps.ts';
import type { Hooks } from '../../engine/hooks.ts';
import { hasStep } from '../../model/plan.ts';
import { requireNoNameConflict } from './name-conflicts.ts';
import { claim } from './steps/claim.ts';

export const hooks: Hooks = {
  steps: {
    claim: { run: claim, effects: () => noEffects, cost: () => ({ unknown: 'the machines that are taken over' }) },
  },
  checkFresh: requireNoNameConflict,
  adviseOnFailure: (plan, resume) =>
    hasStep(plan, 'claim') ? `${resume}, or plan again with \`muster ${plan.command}\`.` : undefined,
};
