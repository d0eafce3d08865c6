import { after } from 'node:test';
import { crashSuite } from './faults/crashes.ts';
import { demoRig } from './faults/demo-rig.ts';

await crashSuite(demoRig({ after }));
