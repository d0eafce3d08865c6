import { after } from 'node:test';
import { cloudscaleRig } from '../contract/providers/faults/cloudscale-rig.ts';
import { crashSuite } from '../contract/providers/faults/crashes.ts';
import { editCrashSuite } from '../contract/providers/faults/edits.ts';
import { volumeCrashSuite } from '../contract/providers/faults/volumes.ts';

// This stand-in is quick enough for a runner to be cut off at every point.
const rig = await cloudscaleRig({ after });
await crashSuite(rig);
await editCrashSuite(rig);
await volumeCrashSuite(rig);
