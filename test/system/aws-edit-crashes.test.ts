import { after } from 'node:test';
import { awsRig } from '../providers/faults/aws-rig.ts';
import { editCrashSuite } from '../providers/faults/edits.ts';
import { sparingly } from '../providers/faults/thorough.ts';
import { volumeCrashSuite } from '../providers/faults/volumes.ts';

const rig = sparingly(await awsRig({ after }));
await editCrashSuite(rig);
await volumeCrashSuite(rig);
