import { after } from 'node:test';
import { awsRig } from '../contract/providers/faults/aws-rig.ts';
import { filesystemCrashSuite, filesystemFaultSuite } from '../contract/providers/faults/filesystems.ts';
import { isThorough } from '../contract/providers/faults/thorough.ts';

// EFS names no action in its requests, so those go by their methods.
const ofFilesystems = /^after sending (POST|DELETE|\w+SecurityGroup\w*)$/;

const rig = await awsRig({ after });
filesystemFaultSuite(rig);
await filesystemCrashSuite(isThorough ? rig : { ...rig, fatalPoints: ofFilesystems }, { isBrief: !isThorough });
