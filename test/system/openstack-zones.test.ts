import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { minuteMs } from '../../packages/core/src/base/clock.ts';
import { VirtualClock } from '../../packages/core/src/base/virtual-clock.ts';
import { openstackRig } from '../contract/providers/faults/openstack-rig.ts';
import { placementFaults } from '../contract/providers/faults/placement.ts';
import { aScene } from '../contract/providers/faults/scene.ts';
import { aStandIn } from '../fakes/openstack/stand-in/server.ts';

const project = await aStandIn();
const rig = await openstackRig({ after }, project, new VirtualClock(Date.now()));
const { world } = project;

await placementFaults(
  {
    ...rig,
    trim: (lab) => (lab.pools.compute.public_ip = false),
    scarcity: { zones: ['a', 'b', 'c'], offer: (zone, _, machines) => (world.knobs.zones[zone] = machines) },
    heal() {
      world.knobs.zones = { a: Infinity, b: Infinity, c: Infinity };
      return rig.heal();
    },
  },
  /^after calling (launch|zoning)|^after sending DELETE/,
);

const inZone = (clusterId: string, zone: string) =>
  world
    .all('servers')
    .filter((it) => it['OS-EXT-AZ:availability_zone'] === zone && it.metadata['muster:cluster'] === clusterId).length;

test('a pool of 40 is filled from three zones while capacity comes and goes', async (t) => {
  const { owner, machines, destroy } = await aScene(t, rig);
  owner.edit = (lab) => Object.assign(lab.pools.compute, { count: 40, zones: 'any' });
  world.knobs.zones = { a: 12, b: 10, c: 5 };
  const up = await owner.fail('up lab');
  assert.match(up.message!, /13 of 40 compute nodes did not start[^]*Nova could not place a m1\.small in c/);

  for (const { id } of (await machines()).slice(0, 3)) await rig.deleteMachine(id);
  await rig.clock.sleep(10 * minuteMs);
  world.knobs.zones = { a: null, b: 4, c: 20 };
  await owner.succeed(`resume ${up.id}`);
  assert.deepEqual(
    ['a', 'b', 'c'].map((zone) => inZone(owner.clusterId(), zone)),
    [9, 14, 17],
  );
  assert.equal(new Set((await machines()).map(({ node }) => node)).size, 40);
  assert.equal(world.all('floatingips').length, 40);
  await destroy();
});
