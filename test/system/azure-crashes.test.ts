import { after } from 'node:test';
import { azureRig } from '../providers/faults/azure-rig.ts';
import { crashSuite } from '../providers/faults/crashes.ts';
import { editCrashSuite } from '../providers/faults/edits.ts';
import { sparingly } from '../providers/faults/thorough.ts';
import { volumeCrashSuite } from '../providers/faults/volumes.ts';

const rig = sparingly(await azureRig({ after }));
await crashSuite(rig);
await editCrashSuite(rig);
await volumeCrashSuite(rig);
