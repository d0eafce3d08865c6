import { after } from 'node:test';
import { azureStackRig } from '../stacks/azure-rig.ts';
import { stackSuite } from '../stacks/suite.ts';

stackSuite(await azureStackRig({ after }));
