import { after } from 'node:test';
import { cloudscaleRig } from '../contract/providers/faults/cloudscale-rig.ts';
import { editSuite } from '../contract/providers/faults/edits.ts';
import { volumeSuite } from '../contract/providers/faults/volumes.ts';

const rig = await cloudscaleRig({ after });
await editSuite(rig);
volumeSuite(rig);
