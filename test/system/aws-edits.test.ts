import { after } from 'node:test';
import { awsRig } from '../providers/faults/aws-rig.ts';
import { editSuite } from '../providers/faults/edits.ts';
import { volumeSuite } from '../providers/faults/volumes.ts';

const rig = await awsRig({ after });
await editSuite(rig);
volumeSuite(rig);
