import { after } from 'node:test';
import { azureRig } from '../contract/providers/faults/azure-rig.ts';
import { crashSuite } from '../contract/providers/faults/crashes.ts';
import { editCrashSuite } from '../contract/providers/faults/edits.ts';
import { stackCrashSuite } from '../contract/providers/faults/stacks.ts';
import { withSigkill } from '../contract/providers/faults/thorough.ts';
import { volumeCrashSuite } from '../contract/providers/faults/volumes.ts';

const rig = withSigkill(await azureRig({ after }));
await crashSuite(rig);
await stackCrashSuite(rig);
await editCrashSuite(rig);
await volumeCrashSuite(rig);
