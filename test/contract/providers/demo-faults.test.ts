import { after } from 'node:test';
import { demoRig } from './faults/demo-rig.ts';
import { faultSuite } from './faults/suite.ts';

await faultSuite(demoRig({ after }));
