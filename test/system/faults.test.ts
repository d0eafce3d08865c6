import { after } from 'node:test';
import { awsRig } from '../contract/providers/faults/aws-rig.ts';
import { faultSuite } from '../contract/providers/faults/suite.ts';

await faultSuite(await awsRig({ after }));
