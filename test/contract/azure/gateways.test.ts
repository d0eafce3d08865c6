import assert from 'node:assert/strict';
import { afterEach, test } from 'node:test';
import { aPool, aWatch, ownNetwork } from '../providers/fixtures.ts';
import { gatewaysSuite } from '../providers/gateways.ts';
import { types } from '../../fakes/azure/arm/kind.ts';
import { beyondRole } from '../../fakes/azure/role.ts';
import { addRoute, routingIn } from '../../fakes/azure/routing.ts';
import { stageAzure } from '../../fakes/azure/stage.ts';

const { azure, account, open, prepared, launched, groupOf } = await stageAzure();
afterEach(() => assert.deepEqual(beyondRole(azure.calls), []));

gatewaysSuite('azure', async () => ({
  ...account,
  listing: async (_, id) => routingIn(azure, id),
  addForeignRoute: async (_, range) => addRoute(azure, range),
  afterEachChange(look) {
    azure.faults.afterChange = look;
    return () => (azure.faults.afterChange = undefined);
  },
}));

const ranges = ['10.1.0.0/16', '100.64.0.0/24'];

async function aHub() {
  const gateway = { role: 'hub', port: 51_820, clientToClient: false, peerRange: ranges[1] } as const;
  const cluster = await prepared([aPool('gateway', { publicIp: true })], ownNetwork({ gateway }));
  const [id] = await launched(cluster, 'gateway');
  const gateways = await open().gateways!();
  return { cluster, id, gateways, route: (to = id, some = ranges) => gateways.route(cluster, to, some, aWatch()) };
}

test('routes and rules last through an update, and through the deployment that mends a failed one', async () => {
  const { cluster, id, gateways, route } = await aHub();
  const [routing, listing] = [await route(), routingIn(azure, id)];
  const editing = await open().editing!();
  await editing.update(cluster, aWatch());
  assert.deepEqual([await gateways.inspect(cluster, id), routingIn(azure, id)], [routing, listing]);
  azure.faults.failStack(types.address, 'No.');
  await assert.rejects(editing.update(cluster, aWatch()));
  await open().prepare(cluster, aWatch());
  assert.equal(azure.count('Deployments_CreateOrUpdate'), 4);
  assert.deepEqual([await gateways.inspect(cluster, id), routingIn(azure, id)], [routing, listing]);

  azure.calls.length = 0;
  await route();
  assert.deepEqual(
    azure.calls.filter(({ method }) => method !== 'GET'),
    [],
  );
});

test('a refusal at any change is made good, no spare address stays, and a successor takes over from a live gateway', async () => {
  const { cluster, id, gateways, route } = await aHub();
  const changes = ['NetworkSecurityGroups', 'NetworkInterfaces', 'PublicIPAddresses', 'RouteTables', 'Subnets'];
  for (const kind of changes) {
    azure.faults.refuse(`${kind}_${kind === 'PublicIPAddresses' ? 'Delete' : 'CreateOrUpdate'}`, {
      code: 'No',
      times: 1,
    });
    await assert.rejects(route(), /Could not set the routes/);
    assert.deepEqual((await gateways.inspect(cluster, id)).ranges, []);
  }
  const routing = await route();
  const [next] = await launched(cluster, 'gateway', [2]);
  assert.deepEqual(await route(next), routing);
  assert.deepEqual(await gateways.inspect(cluster, id), { forwards: false, ranges: [], address: null });
  assert.deepEqual(
    azure.resources(types.address).map(({ name }) => name),
    ['hub'],
  );
});

test("leaves a user's route for the same range, and a user's route table, as they are", async () => {
  const { cluster, id, route } = await aHub();
  await route(id, []);
  addRoute(azure, ranges[0]);
  const before = azure.resources();
  await assert.rejects(route(), { kind: 'conflict', message: /10.1.0.0\/16 has the route by-hand/ });
  assert.deepEqual(azure.resources(), before);
  const table = `${groupOf(cluster)}/providers/${types.routeTable}/mine`;
  azure.send('PUT', table, { location: azure.location });
  const [subnet] = azure.resources(types.subnet);
  azure.send('PUT', subnet.id, { properties: { ...subnet.properties, routeTable: { id: table } } });
  await assert.rejects(route(), { kind: 'conflict', message: /routeTables\/mine, and can have only one/ });
});
