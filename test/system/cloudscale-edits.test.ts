import { after } from 'node:test';
import { cloudscaleRig } from '../providers/faults/cloudscale-rig.ts';
import { editSuite } from '../providers/faults/edits.ts';
import { volumeSuite } from '../providers/faults/volumes.ts';

const rig = await cloudscaleRig({ after });
await editSuite(rig);
volumeSuite(rig);
