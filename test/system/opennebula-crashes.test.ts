import { after } from 'node:test';
import { opennebulaRig } from '../providers/faults/opennebula-rig.ts';
import { crashSuite } from '../providers/faults/crashes.ts';

await crashSuite(await opennebulaRig({ after }));
