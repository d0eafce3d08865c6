import { after } from 'node:test';
import { awsRig } from '../contract/providers/faults/aws-rig.ts';
import { placementFaults } from '../contract/providers/faults/placement.ts';
import { scarcePool } from '../contract/providers/faults/scarce-pool.ts';

const rig = await awsRig({ after }, { hasFabric: true });
const everyPoint = process.env.MUSTER_TEST_THOROUGH ? undefined : /after sending (UpdateStack|\w+PlacementGroup)/;
await placementFaults(rig, everyPoint);
scarcePool(rig);
