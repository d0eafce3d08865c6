import { after } from 'node:test';
import { awsRig } from '../providers/faults/aws-rig.ts';
import { faultSuite } from '../providers/faults/suite.ts';

await faultSuite(await awsRig({ after }));
