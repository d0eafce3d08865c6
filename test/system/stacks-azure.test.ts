import { after } from 'node:test';
import { azureStackRig } from '../contract/stacks/azure-rig.ts';
import { stackSuite } from '../contract/stacks/suite.ts';

stackSuite(await azureStackRig({ after }));
