import { noEffects } from '../../engine/effects/steps.ts';
import type { Hooks } from '../../engine/hooks.ts';
import { taking } from '../volumes/index.ts';
import { withConnectSteps, withDisconnectSteps } from './plan/extend.ts';
import { connect, disconnect } from './steps/connect.ts';
import { mountsFor } from './steps/mounts.ts';

export const hooks: Hooks = {
  steps: {
    connect: {
      run: connect,
      effects: ({ filesystems }, planState) => ({
        ...noEffects,
        takes: filesystems.flatMap(({ key }) => taking(planState, 'volume', planState.volume(key), false)),
        allocates: filesystems.flatMap(({ key, name, create }) =>
          create && !planState.volume(key) ? { name, sizeGb: create.sizeGb ?? 1, node: null } : [],
        ),
      }),
      cost: (billed) => ({ billed }),
    },
    disconnect: { run: disconnect, effects: () => noEffects, cost: () => 'none', finishing: true },
  },
  // A file system is there before the nodes start, and stays within reach until their setup has unmounted it.
  extendPlan: { storage: withConnectSteps, access: withDisconnectSteps },
  sharedMounts: mountsFor,
};
