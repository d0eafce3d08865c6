import { after } from 'node:test';
import { demoRig } from '../providers/faults/demo-rig.ts';
import { editCrashSuite } from '../providers/faults/edits.ts';
import { volumeCrashSuite } from '../providers/faults/volumes.ts';

const rig = demoRig({ after });
await editCrashSuite(rig);
await volumeCrashSuite(rig);
