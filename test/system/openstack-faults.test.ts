import { after } from 'node:test';
import { VirtualClock } from '../../packages/core/src/base/virtual-clock.ts';
import { aStandIn } from '../fakes/openstack/stand-in/server.ts';
import { faultSuite } from '../contract/providers/faults/suite.ts';
import { openstackRig } from '../contract/providers/faults/openstack-rig.ts';

await faultSuite(await openstackRig({ after }, await aStandIn(), new VirtualClock(Date.now())));
