import { after } from 'node:test';
import { awsStackRig } from '../contract/stacks/aws-rig.ts';
import { stackSuite } from '../contract/stacks/suite.ts';

stackSuite(await awsStackRig({ after }));
