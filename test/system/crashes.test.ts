import { after } from 'node:test';
import { awsRig } from '../contract/providers/faults/aws-rig.ts';
import { crashSuite } from '../contract/providers/faults/crashes.ts';
import { stackCrashSuite } from '../contract/providers/faults/stacks.ts';
import { withSigkill } from '../contract/providers/faults/thorough.ts';

const rig = withSigkill(await awsRig({ after }));
await crashSuite(rig);
await stackCrashSuite(rig);
