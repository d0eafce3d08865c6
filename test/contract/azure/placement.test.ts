import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Batch } from '../../../packages/core/src/cloud/contract.ts';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { Pool } from '../../../packages/core/src/model/template.ts';
import { ArmError, kindOf } from '../../../packages/core/src/providers/azure/errors.ts';
import { types } from '../../fakes/azure/arm/kind.ts';
import { addReservations } from '../../fakes/azure/arm/samples.ts';
import { stageAzure } from '../../fakes/azure/stage.ts';
import { aBatch, aPool, aTemplate, aWatch, idsOf, ownNetwork, verdicts } from '../providers/fixtures.ts';

const { azure, open, planned, prepared, launched, removed, groupOf } = await stageAzure();
const [d2, f2, hb] = ['Standard_D2s_v5', 'Standard_F2s_v2', 'Standard_HB120rs_v3'];
const work = (changes: Partial<Pool>) => aPool('work', { sizes: [d2], ...changes });
const prefer = { spot: true, spotFallback: true } as const;

const launch = (cluster: Cluster, numbers: number[], more: Partial<Batch> = {}) =>
  open().launch(cluster, { ...aBatch(cluster, 'work', numbers), ...more });
const placesOf = async (cluster: Cluster) =>
  (await open().machines(cluster)).map(({ number, zone, market }) => `${number} ${zone} ${market}`).toSorted();

function preflight(cluster: Cluster, count: number, released: any[] = []) {
  const [pool] = cluster.template.pools;
  const machines = [
    { action: 'launch' as const, pool, types: cluster.resolution.pools[0].types, count, required: count },
  ];
  return open().preflight!([{ cluster, network: false, machines, released, volumes: [] }]);
}

test('a pool is offered the zones that have its sizes, and a regional pool none', async () => {
  azure.faults.subscription.restrictedZones = { [d2]: ['1', '3'], [f2]: ['1'] };
  const pools = [work({ sizes: [d2, f2], zones: 'any' }), aPool('listed', { sizes: [f2], zones: ['1', '3', '2'] })];
  const cluster = await planned([...pools, aPool('plain')]);
  const zoning = await open().zoning!();
  assert.deepEqual(await zoning.offers(cluster, 'work'), [
    { name: '2', types: [d2, f2] },
    { name: '3', types: [f2] },
  ]);
  assert.deepEqual(
    ['work', 'listed', 'plain'].map((pool) => zoning.homeOf(cluster, pool)),
    ['2', '3', null],
  );
  assert.deepEqual(await zoning.offers(cluster, 'plain'), []);

  const resolution = await zoning.open(cluster, { pool: 'work', zone: '3', isMove: true }, aWatch());
  const revised = await (await open().editing!()).revise({ ...cluster, resolution }, cluster.template);
  assert.equal(await (await open().volumes!()).zoneOf({ ...cluster, ...revised }, 'work'), '3');
  await assert.rejects(zoning.open(cluster, { pool: 'work', zone: '1', isMove: false }, aWatch()), {
    kind: 'capacity',
  });
});

test('in a region with no zones, `any` is regional and a list is refused', async () => {
  const resolve = (zones: Pool['zones']) => open({ location: 'ukwest' }).resolve(aTemplate([work({ zones })]));
  assert.match((await resolve('any')).notes.join(), /ukwest has no zones for its sizes, so Azure places them/);
  await assert.rejects(resolve(['1', '2']), /pools\.work\.zones: ukwest has no zones/);
});

test('a late shortage in one zone and market leaves nothing, and the node can go to another', async () => {
  const cluster = await prepared([work({ ...prefer, zones: 'any', publicIp: true })]);
  const before = await azure.leftovers();
  azure.faults.shortageShows = 'in the operation';
  azure.faults.stock.set({ zone: '1', market: 'spot' }, 0);
  const own = { ip: '10.0.0.9' };
  assert.deepEqual(verdicts(await launch(cluster, [1], { own })), ['rejected capacity']);
  assert.deepEqual(verdicts(await launch(cluster, [2])), ['rejected capacity']);
  assert.deepEqual(await azure.leftovers(), before);

  // As a crash leaves it: an interface and its address of zone 1, under the name that the next launch has too.
  azure.faults.refuse('VirtualMachines_CreateOrUpdate', { code: 'InternalServerError', status: 500, times: 3 });
  assert.deepEqual(verdicts(await launch(cluster, [1], { own, token: 'same' })), ['unknown unavailable']);
  idsOf(await launch(cluster, [1], { own, token: 'same', zone: '2' }));
  idsOf(await launch(cluster, [2], { market: 'on-demand' }));
  assert.deepEqual(await placesOf(cluster), ['1 2 spot', '2 1 on-demand']);
  assert.equal(azure.resources(types.address).length, 2);
});

test('each way in which Azure says that it has no machine is a shortage', () => {
  const kinds = (codes: string, message = 'No.') =>
    new Set(codes.split(' ').map((code) => kindOf(new ArmError({ error: { code, message } }, { status: 409 }))));
  const codes = 'ZonalAllocationFailed OverconstrainedZonalAllocationRequest AllocationTimedOut SkuNotAvailable';
  assert.deepEqual(kinds(codes), new Set(['capacity']));
  assert.deepEqual(kinds('QuotaExceeded AzureSpotFeatureNotEnabledForSubscription'), new Set(['quota']));
  const inSet = 'The requested VM size may not be available in the existing allocation unit.';
  assert.deepEqual(kinds('OperationNotAllowed', inSet), new Set(['capacity']));
});

test('a reservation is never overallocated, by two batches at once or for a node that is off', async () => {
  const reservation = addReservations(azure, [{ size: d2, zone: '2', capacity: 3 }]);
  const cluster = await prepared([work({ reservation })]);
  azure.faults.stock.set({}, 0);
  azure.faults.shortageShows = 'in the operation';
  const provider = open();
  const batches = [aBatch(cluster, 'work', [1, 2]), aBatch(cluster, 'work', [3, 4])];
  const outcomes = (await Promise.all(batches.map((batch) => provider.launch(cluster, batch)))).flat();
  assert.deepEqual(verdicts(outcomes), ['accepted', 'accepted', 'accepted', 'rejected capacity']);
  assert.equal(azure.count('VirtualMachines_CreateOrUpdate'), 3);
  assert.deepEqual(verdicts(await provider.launch(cluster, batches[1])), ['accepted', 'rejected capacity']);

  azure.faults.clear();
  azure.send('POST', `${idsOf(outcomes.slice(0, 1))[0]}/deallocate`);
  assert.match(JSON.stringify(await launch(cluster, [4])), /held has no more room for Standard_D2s_v5 in zone 2/);
  assert.match(JSON.stringify(await launch(cluster, [4], { type: f2 })), /held reserves no Standard_F2s_v2 in zone 2/);
  assert.deepEqual(await placesOf(cluster), ['1 2 reserved', '2 2 reserved', '3 2 reserved']);

  assert.match((await preflight(cluster, 1)).faults.join(), /held has room for 0 of 1 new work node/);
  const [machine] = await provider.machines(cluster);
  assert.deepEqual((await preflight(cluster, 1, [{ action: 'remove', machine }])).faults, []);
  await assert.rejects((await provider.editing!()).typeFor(cluster, 'work', f2, [machine.id]), /reserved for its size/);
});

test('a reservation that cannot serve its pool is refused by name', async () => {
  const reservation = addReservations(azure, [{ size: d2, zone: '2', capacity: 1 }]);
  const faults: [Partial<Pool>, RegExp][] = [
    [{ reservation: 'cr-0123' }, /cr-0123 is not the id of a capacity reservation group/],
    [{ reservation: `${reservation}2` }, /There is no capacity reservation group/],
    [{ reservation: reservation.replace(azure.subscription, azure.otherSubscription) }, /in another subscription/],
    [{ reservation: addReservations(azure, [], 'eastus') }, /held is in eastus/],
    [{ sizes: [f2] }, /held reserves Standard_D2s_v5 in zone 2, and none of the pool's sizes\./],
    [{ zones: ['1', '3'] }, /none of the pool's sizes in zone 1 or 3/],
    [{ settings: { proximity_placement_group: 'near' } }, /Remove `reservation` or `proximity_placement_group`/],
    [{ fabric: true }, /Remove `reservation` or `fabric`/],
  ];
  for (const [changes, fault] of faults) await assert.rejects(planned([work({ reservation, ...changes })]), fault);
});

test('a regional reservation takes VMs with no zone, and decides what a generic size is', async () => {
  const reservation = addReservations(azure, [{ size: 'Standard_D4as_v5', capacity: 1 }]);
  await assert.rejects(planned([work({ reservation, sizes: ['large'], zone: '1' })]), /held is regional/);
  const cluster = await prepared([work({ reservation, sizes: ['large'], zones: 'any' })]);
  await launched(cluster, 'work');
  assert.deepEqual(await placesOf(cluster), ['1 null reserved']);
});

test('the quotas are counted market by market', async () => {
  const reservation = addReservations(azure, [{ size: d2, capacity: 2 }]);
  const cluster = await prepared([work({ ...prefer, reservation })]);
  // Beside the reservation's 4 vCPUs, there is room for two spot VMs and one other.
  azure.faults.subscription.limits = { cores: 6, lowPriorityCores: 4 };
  const fitting = await preflight(cluster, 5);
  assert.deepEqual(fitting.faults, []);
  assert.match(fitting.notes.join(), /room for 2 of 5 new work nodes\. The rest will be spot or on-demand VMs/);
  assert.match((await preflight(cluster, 6)).faults.join(), /needs 6 Total Regional Low-priority vCPUs/);

  idsOf(await launch(cluster, [1, 2]));
  idsOf(await launch(cluster, [3, 4], { market: 'spot' }));
  assert.deepEqual(verdicts(await launch(cluster, [5], { market: 'spot' })), ['rejected quota']);
  idsOf(await launch(cluster, [5], { market: 'on-demand' }));
  const machine = (await open().machines(cluster)).find(({ number }) => number === 5);
  azure.faults.subscription.limits.lowPriorityCores = 0;
  assert.equal((await preflight(cluster, 1)).faults.length, 1);
  assert.deepEqual((await preflight(cluster, 1, [{ action: 'remove', machine }])).faults, []);
});

test("a fabric's set and group come with its pool, and go once it has no nodes", async () => {
  const plain = await prepared([aPool('login')]);
  const editing = await open().editing!();
  async function updated(cluster: Cluster, pools: Pool[]): Promise<Cluster> {
    const template = aTemplate(pools);
    const next = { ...cluster, template, resolution: (await editing.revise(cluster, template)).resolution };
    await editing.update(next, aWatch());
    return next;
  }
  const parts = () => [types.availabilitySet, types.placementGroup].flatMap((type) => azure.resources(type));
  const fast = await updated(plain, [aPool('login'), work({ sizes: [hb], fabric: true, zones: 'any' })]);
  await launched(fast, 'work', [1, 2]);
  assert.deepEqual(
    parts().map(({ name, properties }) => [name, properties.virtualMachines.length]),
    [
      ['work.fabric', 2],
      ['work.fabric', 2],
    ],
  );
  assert.ok(azure.resources(types.interface).every(({ properties }) => properties.enableAcceleratedNetworking));

  const slow = await updated(fast, [aPool('login'), work({ sizes: [hb] })]);
  assert.equal(parts().length, 2);
  await removed(slow);
  const theirs = `${groupOf(slow)}/providers/${types.placementGroup}/their.fabric`;
  azure.send('PUT', theirs, { location: azure.location });
  await updated(slow, [aPool('login')]);
  assert.deepEqual(
    parts().map(({ id }) => id),
    [theirs],
  );
});

test('what InfiniBand cannot be had with is refused by name', async () => {
  const faults: [Partial<Pool>, RegExp][] = [
    [{ sizes: [hb, d2] }, /work\.fabric: Standard_D2s_v5 cannot use InfiniBand/],
    [prefer, /Remove `spot` or `fabric`/],
    [{ zone: '1' }, /Remove `zone` or `fabric`/],
    [{ zones: ['1', '2'] }, /Remove `zones` or `fabric`/],
    [{ count: 201 }, /work\.fabric: An availability set holds 200 VMs/],
  ];
  const fast = work({ sizes: [hb], fabric: true });
  for (const [changes, fault] of faults) await assert.rejects(planned([{ ...fast, ...changes }]), fault);
  const network = ownNetwork({ cidr: '172.16.0.0/12', subnet: '172.17.0.0/20' });
  await assert.rejects(planned([fast], network), /keeps 172\.16\.0\.0\/16 for InfiniBand/);
  const wanted = Array.from({ length: 201 }, (_, index) => ({ pool: 'work', number: index + 1 }));
  assert.match((await preflight({ ...(await planned([fast])), wanted }, 200)).faults.join(), /would have 201/);
});
