import { after } from 'node:test';
import { awsRig } from '../contract/providers/faults/aws-rig.ts';
import { editCrashSuite } from '../contract/providers/faults/edits.ts';
import { withSigkill } from '../contract/providers/faults/thorough.ts';
import { volumeCrashSuite } from '../contract/providers/faults/volumes.ts';

const rig = withSigkill(await awsRig({ after }));
await editCrashSuite(rig);
await volumeCrashSuite(rig);
