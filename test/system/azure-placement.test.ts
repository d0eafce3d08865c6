import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { azureRig } from '../contract/providers/faults/azure-rig.ts';
import { scarcePool } from '../contract/providers/faults/scarce-pool.ts';
import { aScene } from '../contract/providers/faults/scene.ts';
import { types } from '../fakes/azure/arm/kind.ts';
import { addReservations } from '../fakes/azure/arm/samples.ts';
import { departures } from '../fakes/azure/specs/departures.ts';

const rig = await azureRig({ after });
const { azure } = rig;
const [size] = rig.types;
const reservation = addReservations(azure, [{ size, zone: '2', capacity: 2 }]);

scarcePool(rig);

const places = () =>
  azure
    .machines()
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map(({ zones = ['regional'], properties: { priority = 'Regular', capacityReservation } }: any) =>
      [zones[0], capacityReservation ? 'Reserved' : priority].join(' '),
    );

test('a pool uses up its reservation before the other markets, and leaves it in place', async (t) => {
  const { owner, destroy } = await aScene(t, rig);
  owner.edit = (lab) => Object.assign(lab.pools.compute, { count: 4, zones: 'any', spot: 'prefer', reservation });
  azure.faults.stock.set({ market: 'spot' }, 1);
  await owner.succeed('up lab');
  assert.deepEqual(places(), ['2 Reserved', '2 Reserved', '2 Spot', '2 Regular']);
  await owner.succeed('rebuild lab/compute001');
  assert.equal(places()[0], '2 Reserved');
  await destroy();
});

test('a node with a regional volume is rebuilt without a zone, after its pool has gained zones', async (t) => {
  const { owner, holdsNothing } = await aScene(t, rig);
  const volumes = { data: { size: 10 } };
  owner.edit = (lab) => Object.assign(lab.pools.compute, { count: 1, volumes });
  await owner.succeed('up lab');
  owner.edit = (lab) => Object.assign(lab.pools.compute, { count: 2, volumes, zones: ['1', '3'] });
  azure.faults.stock.set({ zone: '1' }, 0);
  await owner.succeed('up lab --update');
  await owner.succeed('rebuild lab/compute001');
  await owner.succeed('rebuild lab/compute002');
  assert.deepEqual(places(), ['regional Regular', '3 Regular']);
  assert.equal((await rig.volumes!()).filter(({ machineId }) => machineId !== null).length, 2);

  // The reservation is in zone 2, where neither volume could follow.
  owner.edit = (lab) => Object.assign(lab.pools.compute, { count: 2, volumes, reservation });
  await owner.succeed('up lab --update');
  await assert.rejects(owner.attempt('rebuild lab/compute001'), /regional/);
  await owner.succeed('destroy lab --delete-volumes');
  await holdsNothing();
});

test("a fabric's set and group are made when its pool is added, and deleted when it is dropped", async (t) => {
  const { owner, destroy } = await aScene(t, rig);
  const parts = () => [types.availabilitySet, types.placementGroup].flatMap((type) => azure.resources(type));
  await owner.succeed('up lab');
  owner.edit = (lab) => (lab.pools.mpi = { count: 2, size: 'Standard_HB120rs_v3', fabric: true, zones: 'any' });
  await owner.succeed('up lab --update');
  assert.deepEqual(
    parts().map(({ properties }) => properties.virtualMachines.length),
    [2, 2],
  );

  owner.edit = () => undefined;
  azure.faults.refuse('ProximityPlacementGroups_Delete', { code: 'InternalServerError', status: 500 });
  const update = await owner.fail('up lab --update');
  rig.heal();
  await owner.succeed(`resume ${update.id}`);
  assert.deepEqual(parts(), []);
  await destroy();
});

test("all that was sent and answered keeps to Azure's specs", () => {
  assert.deepEqual(departures(azure.calls), []);
});
