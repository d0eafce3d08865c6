import { after } from 'node:test';
import { crashSuite } from '../contract/providers/faults/crashes.ts';
import { editCrashSuite } from '../contract/providers/faults/edits.ts';
import { localRig } from '../contract/providers/faults/local-rig.ts';
import { volumeCrashSuite } from '../contract/providers/faults/volumes.ts';

const rig = await localRig({ after });
await crashSuite(rig);
await editCrashSuite(rig);
await volumeCrashSuite(rig);
