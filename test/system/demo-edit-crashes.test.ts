import { after } from 'node:test';
import { demoRig } from '../contract/providers/faults/demo-rig.ts';
import { editCrashSuite } from '../contract/providers/faults/edits.ts';
import { volumeCrashSuite } from '../contract/providers/faults/volumes.ts';

const rig = demoRig({ after });
await editCrashSuite(rig);
await volumeCrashSuite(rig);
