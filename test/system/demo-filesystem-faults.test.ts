import { after } from 'node:test';
import { demoRig } from '../contract/providers/faults/demo-rig.ts';
import { filesystemCrashSuite, filesystemFaultSuite } from '../contract/providers/faults/filesystems.ts';
import { isThorough } from '../contract/providers/faults/thorough.ts';

const changes = /^after calling filesystems\.(create|connect|disconnect|change|remove)/;

const rig = demoRig({ after });
await filesystemCrashSuite(isThorough ? rig : { ...rig, fatalPoints: changes });
filesystemFaultSuite(rig);
