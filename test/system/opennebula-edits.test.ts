import { after } from 'node:test';
import { editSuite } from '../providers/faults/edits.ts';
import { opennebulaRig } from '../providers/faults/opennebula-rig.ts';
import { volumeSuite } from '../providers/faults/volumes.ts';

const rig = await opennebulaRig({ after });
await editSuite(rig);
volumeSuite(rig);
