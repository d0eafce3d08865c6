import { after } from 'node:test';
import { awsRig } from '../contract/providers/faults/aws-rig.ts';
import { crashSuite } from '../contract/providers/faults/crashes.ts';
import { sparingly } from '../contract/providers/faults/thorough.ts';

await crashSuite(sparingly({ ...(await awsRig({ after })), killsProcesses: true }));
