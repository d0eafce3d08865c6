import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { azureRig } from '../contract/providers/faults/azure-rig.ts';
import { filesystemCrashSuite, filesystemFaultSuite } from '../contract/providers/faults/filesystems.ts';
import { isThorough } from '../contract/providers/faults/thorough.ts';
import { beyondRole } from '../fakes/azure/role.ts';
import { departures } from '../fakes/azure/specs/departures.ts';

const rig = await azureRig({ after });
filesystemFaultSuite(rig);
await filesystemCrashSuite(isThorough ? rig : { ...rig, fatalPoints: /^after sending/ }, { isBrief: !isThorough });

test("all that was sent and answered keeps to Azure's specs, and to the role", () => {
  assert.deepEqual([departures(rig.azure.calls), beyondRole(rig.azure.calls)], [[], []]);
});
