import { after } from 'node:test';
import { awsStackRig } from '../stacks/aws-rig.ts';
import { stackSuite } from '../stacks/suite.ts';

stackSuite(await awsStackRig({ after }));
