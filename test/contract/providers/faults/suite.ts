import { after, describe } from 'node:test';
import { accounts } from './accounts.ts';
import { faultyCalls } from './calls.ts';
import { crowd } from './crowd.ts';
import { faultyListings } from './listings.ts';
import { outsideChanges } from './outside-changes.ts';
import type { FaultRig } from './rig.ts';
import { addBystanders } from './scene.ts';
import { shortages } from './shortages.ts';
import { stackFaults } from './stacks.ts';

/** What Muster promises on every cloud, whatever goes wrong. Killed runners are in `crashes.ts`. */
export async function faultSuite(rig: FaultRig): Promise<void> {
  await addBystanders({ after }, rig);
  describe(`faults on ${rig.cloud.provider}`, () => {
    // The crowd is first, while the rig's clock is still close to that of the processes that it starts.
    for (const addTests of [crowd, faultyCalls, faultyListings, shortages, outsideChanges, accounts]) addTests(rig);
    if (rig.stacks) stackFaults(rig);
  });
}
