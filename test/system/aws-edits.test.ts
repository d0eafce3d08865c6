import { after } from 'node:test';
import { awsRig } from '../contract/providers/faults/aws-rig.ts';
import { editSuite } from '../contract/providers/faults/edits.ts';
import { volumeSuite } from '../contract/providers/faults/volumes.ts';

const rig = await awsRig({ after });
await editSuite(rig);
volumeSuite(rig);
