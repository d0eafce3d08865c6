import { after } from 'node:test';
import { startFront } from '../openstack/front.ts';
import { providerRig } from '../openstack/project.ts';
import { aStandIn } from '../openstack/stand-in/server.ts';
import { providerSuite } from './suite.ts';

let project = await aStandIn();
const front = await startFront({ after }, (call) => project.backend(call));

providerSuite('openstack', async () => providerRig(front, (project = await aStandIn())));
