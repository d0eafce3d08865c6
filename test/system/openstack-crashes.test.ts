import { after } from 'node:test';
import { VirtualClock } from '../../packages/core/src/base/virtual-clock.ts';
import { aStandIn } from '../fakes/openstack/stand-in/server.ts';
import { crashSuite } from '../contract/providers/faults/crashes.ts';
import { openstackRig } from '../contract/providers/faults/openstack-rig.ts';
import { withSigkill } from '../contract/providers/faults/thorough.ts';

await crashSuite(withSigkill(await openstackRig({ after }, await aStandIn(), new VirtualClock(Date.now()))));
