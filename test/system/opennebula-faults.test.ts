import { after } from 'node:test';
import { opennebulaRig } from '../contract/providers/faults/opennebula-rig.ts';
import { faultSuite } from '../contract/providers/faults/suite.ts';

await faultSuite(await opennebulaRig({ after }));
