import { after } from 'node:test';
import { awsRig } from '../providers/faults/aws-rig.ts';
import { crashSuite } from '../providers/faults/crashes.ts';

await crashSuite({ ...(await awsRig({ after })), killsProcesses: true });
