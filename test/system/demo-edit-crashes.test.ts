import { after } from 'node:test';
import { demoRig } from '../providers/faults/demo-rig.ts';
import { editCrashSuite } from '../providers/faults/edits.ts';

await editCrashSuite(demoRig({ after }));
