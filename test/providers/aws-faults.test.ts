import { after } from 'node:test';
import { awsRig } from './faults/aws-rig.ts';
import { faultSuite } from './faults/suite.ts';

await faultSuite(await awsRig({ after }));
