import { after } from 'node:test';
import { editSuite } from '../contract/providers/faults/edits.ts';
import { localRig } from '../contract/providers/faults/local-rig.ts';
import { volumeSuite } from '../contract/providers/faults/volumes.ts';

const rig = await localRig({ after });
await editSuite(rig);
volumeSuite(rig);
