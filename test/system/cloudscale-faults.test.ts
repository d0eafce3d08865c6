import { after } from 'node:test';
import { cloudscaleRig } from '../providers/faults/cloudscale-rig.ts';
import { faultSuite } from '../providers/faults/suite.ts';

await faultSuite(await cloudscaleRig({ after }));
