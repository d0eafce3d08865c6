import { after } from 'node:test';
import { crashSuite } from '../contract/providers/faults/crashes.ts';
import { demoRig } from '../contract/providers/faults/demo-rig.ts';

await crashSuite(demoRig({ after }));
