import { after } from 'node:test';
import { azureRig } from '../providers/faults/azure-rig.ts';
import { crashSuite } from '../providers/faults/crashes.ts';

await crashSuite(await azureRig({ after }));
