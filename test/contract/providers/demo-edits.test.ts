import { after } from 'node:test';
import { demoRig } from './faults/demo-rig.ts';
import { editSuite } from './faults/edits.ts';
import { volumeSuite } from './faults/volumes.ts';

const rig = demoRig({ after });
await editSuite(rig);
volumeSuite(rig);
