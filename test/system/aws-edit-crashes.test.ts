import { after } from 'node:test';
import { awsRig } from '../providers/faults/aws-rig.ts';
import { editCrashSuite } from '../providers/faults/edits.ts';
import { volumeCrashSuite } from '../providers/faults/volumes.ts';

const rig = await awsRig({ after });
await editCrashSuite(rig);
await volumeCrashSuite(rig);
