import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { departures } from '../fakes/azure/specs/departures.ts';
import { azureRig } from '../contract/providers/faults/azure-rig.ts';
import { faultSuite } from '../contract/providers/faults/suite.ts';

const rig = await azureRig({ after });
await faultSuite(rig);

test("all that was sent and answered keeps to Azure's specs", () => {
  assert.deepEqual(departures(rig.azure.calls), []);
});
