import { after } from 'node:test';
import { opennebulaRig } from '../providers/faults/opennebula-rig.ts';
import { faultSuite } from '../providers/faults/suite.ts';

await faultSuite(await opennebulaRig({ after }));
