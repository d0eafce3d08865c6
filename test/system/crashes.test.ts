import { after } from 'node:test';
import { awsRig } from '../providers/faults/aws-rig.ts';
import { crashSuite } from '../providers/faults/crashes.ts';
import { sparingly } from '../providers/faults/thorough.ts';

await crashSuite(sparingly({ ...(await awsRig({ after })), killsProcesses: true }));
