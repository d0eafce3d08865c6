import assert from 'node:assert/strict';
import { test } from 'node:test';
import { aPool, aTemplate, aWatch, idsOf } from '../providers/fixtures.ts';
import { addInheritedCluster } from '../../fakes/azure/arm/inherited.ts';
import { stageAzure } from '../../fakes/azure/stage.ts';

const { azure, open, planned, prepared, launched, removed } = await stageAzure();
const pools = [aPool('compute', { publicIp: true })];
const namesIn = (group: string) =>
  azure
    .resources()
    .filter(({ id }) => id.startsWith(`${group}/`))
    .map(({ name }) => name)
    .toSorted();

function listening() {
  const warnings: string[] = [];
  return { warnings, watch: { ...aWatch(), warn: (message: string) => void warnings.push(message) } };
}

test('a claimed VM is a node like any other, and takes its parts with it', async () => {
  const { group, subnet, machines } = addInheritedCluster(azure, 'old', ['compute001', 'compute002']);
  const [first, second] = machines;
  const provider = open();
  const adoption = await provider.adoption!();
  const found = await adoption.find([first.recorded.toUpperCase(), second.recorded, 'old/gone', 'nonsense']);
  assert.deepEqual([...found.keys()], [first.recorded.toUpperCase(), second.recorded]);
  const before = [...found.values()];
  assert.deepEqual(
    before.map(({ id, clusterId }) => [id, clusterId]),
    machines.map(({ id }) => [id, '']),
  );

  const { template, notes } = await adoption.joinNetworkOf!(aTemplate(pools), [first.id, second.id]);
  assert.match(notes.join(), /subnet net\/main of the resource group old.*2 machines is dynamic/);
  const cluster = await prepared(pools, template.network);
  const { warnings, watch } = listening();
  await adoption.adopt(cluster, { id: first.id, pool: 'compute', number: 1 }, watch);
  await adoption.adopt(cluster, { id: second.id, pool: 'compute', number: 2, name: 'big' }, watch);
  const changes = () => azure.calls.filter(({ method }) => method !== 'GET').length;
  const made = changes();
  await adoption.adopt(cluster, { id: first.id, pool: 'compute', number: 1 }, watch);
  assert.equal(changes(), made);
  assert.deepEqual(
    (await provider.machines(cluster)).map((it) => [it.number, it.alias, it.state, it.privateIp, it.publicIp]),
    before.map((it, index) => [index + 1, [undefined, 'big'][index], 'running', it.privateIp, it.publicIp]),
  );
  assert.ok(!azure.calls.some(({ action }) => /Start|Restart|Deallocate|Delete/.test(action)));
  assert.equal(azure.machines()[0].tags.team, 'physics');

  const [added] = await launched(cluster, 'compute', [3]);
  const subnets = azure
    .resources('Microsoft.Network/networkInterfaces')
    .map(({ properties }) => properties.ipConfigurations[0].properties.subnet.id);
  assert.deepEqual(subnets, [subnet, subnet, subnet]);
  idsOf(await provider.power(cluster, [first.id], 'off'));
  await (await provider.editing!()).resize(cluster, first.id, 'Standard_D4s_v5', watch);
  const resized = (await provider.machines(cluster)).find(({ id }) => id === first.id)!;
  assert.deepEqual([resized.state, resized.type], ['stopped', 'Standard_D4s_v5']);

  idsOf(await provider.remove(cluster, [first.id, added]));
  while ((await provider.machines(cluster)).length > 1);
  assert.deepEqual(
    namesIn(group).filter((name) => name.includes('001')),
    ['bootcompute001'],
  );
  await assert.rejects(provider.tearDown(cluster, watch), { kind: 'conflict', message: /old-compute002/ });
  await removed(cluster);
  await provider.tearDown(cluster, watch);
  assert.deepEqual(namesIn(group), ['bootcompute001', 'bootcompute002', 'main', 'net']);
  assert.deepEqual(azure.send('GET', group).tags, {});
  assert.ok((await azure.leftovers()).every((id) => id.startsWith(group)));
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /group old stays, with 3 resources: net .*bootcompute001 \(Microsoft.Storage/);
});

test("leaves another cluster's VM as it is, and says where a VM in another location is", async () => {
  const [{ id, recorded }] = addInheritedCluster(azure, 'old', ['compute001']).machines;
  const adoption = await open().adoption!();
  const [cluster, node] = [await planned(pools), { id, pool: 'compute', number: 1 }];
  await adoption.adopt(cluster, node, aWatch());
  assert.equal((await adoption.find([recorded])).get(recorded)!.clusterId, cluster.id);
  const held = azure.resources();
  await assert.rejects(adoption.adopt({ ...cluster, id: 'another' }, node, aWatch()), { kind: 'conflict' });
  await assert.rejects(adoption.adopt(cluster, { ...node, id: `${id}x` }, aWatch()), /There is no VM/);
  assert.deepEqual(azure.resources(), held);
  const elsewhere = await open({ location: 'westus' }).adoption!();
  await assert.rejects(elsewhere.find([recorded]), /Set the cloud's location to uksouth/);
});

test('spares a reserved address, an added disk and a VM whose claim was cut short, and sweeps a part that stayed', async () => {
  const { group, subnet, machines, put } = addInheritedCluster(azure, 'old', ['a001', 'b001', 'c001']);
  const [reserved, stayed, halfway] = machines;
  const holdAddress = (nic: string, publicIPAddress?: object) => {
    const ipConfigurations = [{ name: 'first', properties: { subnet: { id: subnet }, publicIPAddress } }];
    azure.send('PUT', nic, { ...azure.send('GET', nic), properties: { ipConfigurations } });
  };
  const properties = { publicIPAllocationMethod: 'Static' };
  holdAddress(reserved.nic, { id: put('Network/publicIPAddresses/famous', { properties }) });
  const adoption = await open().adoption!();
  const cluster = await planned(pools);
  const { warnings, watch } = listening();
  const claim = (id: string) => adoption.adopt(cluster, { id, pool: 'compute', number: 1 }, watch);
  for (const { id } of [reserved, stayed, halfway]) await claim(id);
  assert.deepEqual(warnings, [
    'When old-a001 is removed, these resources remain and may still be billed: the address famous.',
  ]);
  holdAddress(stayed.nic);
  azure.send('PATCH', halfway.id, { tags: {} });
  put('Compute/disks/results', { tags: azure.send('GET', stayed.id).tags, properties: { diskSizeGB: 1 } });

  await removed(cluster);
  await open().tearDown(cluster, watch);
  assert.deepEqual(
    namesIn(group).filter((name) => !/^(boot|main|net)/.test(name)),
    ['famous', 'old-a001-public-ip', 'old-c001', 'old-c001-disk', 'old-c001-nic', 'old-c001-public-ip', 'results'],
  );
});
