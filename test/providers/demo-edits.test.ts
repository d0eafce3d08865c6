import { after } from 'node:test';
import { demoRig } from './faults/demo-rig.ts';
import { editSuite } from './faults/edits.ts';

await editSuite(demoRig({ after }));
