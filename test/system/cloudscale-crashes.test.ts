import { after } from 'node:test';
import { cloudscaleRig } from '../providers/faults/cloudscale-rig.ts';
import { crashSuite } from '../providers/faults/crashes.ts';

await crashSuite(await cloudscaleRig({ after }));
