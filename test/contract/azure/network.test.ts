import assert from 'node:assert/strict';
import { test } from 'node:test';
import { aPool, aWatch, ownNetwork } from '../providers/fixtures.ts';
import { addForeignNetwork, aMachine, anInterface } from '../../fakes/azure/arm/samples.ts';
import { beyondRole } from '../../fakes/azure/role.ts';
import { stageAzure } from '../../fakes/azure/stage.ts';

const { azure, open, planned, prepared, launched, removed, groupOf } = await stageAzure();
const { location } = azure;
const only = (type: string) => azure.resources(`Microsoft.${type}`)[0];

test('makes a private subnet with a way out, open only to ssh_from, and names it in its outputs', async () => {
  const [cluster, watch] = [await planned(), aWatch()];
  await open().prepare(cluster, watch);
  const subnet = only('Network/virtualNetworks/subnets');
  assert.deepEqual([subnet.properties.addressPrefix, subnet.properties.defaultOutboundAccess], ['10.0.0.0/20', false]);
  assert.equal(subnet.properties.natGateway.id, only('Network/natGateways').id);
  const rules = only('Network/networkSecurityGroups').properties.securityRules;
  assert.deepEqual(
    rules.map(({ properties: it }: any) => [it.sourceAddressPrefixes, it.destinationPortRanges]),
    [[['203.0.113.0/24'], ['22']]],
  );
  const { outputs } = only('Resources/deployments').properties;
  assert.deepEqual(
    [outputs.subnetId.value, outputs.resourceGroupId.value, outputs.networkName.value],
    [subnet.id, groupOf(cluster), 'network'],
  );
  const done = watch.events.filter(({ phase }) => phase === 'done').map(({ type }) => type.split('/')[1]);
  assert.deepEqual(done.slice(-3), ['natGateways', 'virtualNetworks', 'deployments']);
});

test('makes no gateway with nat: false, and no rule without ssh_from', async () => {
  await prepared(undefined, ownNetwork({ nat: false, sshFrom: [] }));
  assert.deepEqual([only('Network/natGateways'), only('Network/publicIPAddresses')], [undefined, undefined]);
  assert.deepEqual(only('Network/networkSecurityGroups').properties.securityRules, []);
});

test('joins a subnet, and leaves it as it was', async () => {
  const { subnet } = addForeignNetwork(azure);
  const before = await azure.leftovers();
  const joining = (id: string) => ({ kind: 'existing' as const, ids: [id], sshFrom: [] });
  await assert.rejects(planned(undefined, joining(`${subnet}2`)), /network.existing: There is no subnet/);
  await assert.rejects(planned([aPool('compute', { count: 252 })], joining(subnet)), /room for 251 more nodes/);
  const cluster = await prepared(undefined, joining(subnet.toLowerCase()));
  await launched(cluster, 'compute');
  assert.match((await open().machines(cluster))[0].privateIp!, /^172\.20\.0\./);
  await removed(cluster);
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(await azure.leftovers(), before);
});

test('refuses a group that has its name and not its tag, and never deletes it', async () => {
  const cluster = await planned();
  azure.send('PUT', groupOf(cluster).replace('muster-my_lab', 'MUSTER-MY_LAB'), { location, tags: { team: 'b' } });
  const before = azure.resources();
  await assert.rejects(open().prepare(cluster, aWatch()), { kind: 'conflict', message: /left alone/ });
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(azure.resources(), before);
});

test('refuses a key that Azure would, before it makes anything', async () => {
  const cluster = { ...(await planned()), publicKey: 'ecdsa-sha2-nistp256 AAAA' };
  await assert.rejects(open().prepare(cluster, aWatch()), { kind: 'invalid', message: /Ed25519/ });
  assert.deepEqual(await azure.leftovers(), []);
});

test("deletes only its own from a group that holds someone else's, and says so", async () => {
  const cluster = await prepared();
  const put = (path: string, body: object) => {
    const id = `${groupOf(cluster)}/providers/${path}`;
    azure.send('PUT', id, { location, ...body });
    return id;
  };
  const disk = {
    tags: { 'muster:cluster': cluster.id },
    properties: { creationData: { createOption: 'Empty' }, diskSizeGB: 4 },
  };
  put(`Microsoft.Compute/disks/compute001-abcdef-${cluster.id}`, disk);
  const theirs = [put('Microsoft.Compute/disks/results', disk), put('Microsoft.Storage/storageAccounts/archive', {})];
  const warnings: string[] = [];
  await open().tearDown(cluster, { ...aWatch(), warn: (message) => warnings.push(message) });
  assert.deepEqual(await azure.leftovers(), [groupOf(cluster), ...theirs]);
  assert.match(warnings.join(), /stays, as it holds 2 resources that Muster did not make: results .*archive/);
  assert.deepEqual(await open().networks(), []);
});

test('keeps a network in which someone else has made a subnet', async () => {
  const cluster = await prepared();
  const { id } = azure.send('PUT', `${only('Network/virtualNetworks').id}/subnets/theirs`, {
    properties: { addressPrefix: '10.0.200.0/24' },
  });
  await assert.rejects(open().tearDown(cluster, aWatch()), ({ message }: Error) => message.includes(id));
  assert.ok((await azure.leftovers()).includes(id));
});

test('does without its deployment, mends a deleted network, and finds its group under a new name', async () => {
  const cluster = { ...(await prepared()), name: 'renamed' };
  const states = async () => (await open().networks(cluster)).map(({ state }) => state);
  azure.send('DELETE', only('Resources/deployments').id);
  assert.deepEqual([await states(), await open().readRecoveryMetadata(cluster.id)], [['ready'], null]);
  azure.send('DELETE', only('Network/virtualNetworks').id);
  assert.deepEqual(await states(), ['failed']);
  await open().prepare(cluster, aWatch());
  assert.deepEqual(await states(), ['ready']);
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(await azure.leftovers(), []);
});

test('keeps a group that looks empty to credentials that may not see all of it', async () => {
  const partial = { actions: ['Microsoft.Compute/*', 'Microsoft.Network/*', 'Microsoft.Resources/*'], notActions: [] };
  const blinds = [
    () => (azure.faults.permissions = [partial, { actions: ['*'], notActions: ['Microsoft.Storage/*'] }]),
    () => azure.faults.refuse('Permissions_ListForResourceGroup', { code: 'AuthorizationFailed', status: 403 }),
  ];
  for (const blind of blinds) {
    azure.reset();
    const cluster = await prepared();
    const volumes = `${groupOf(cluster)}-volumes`;
    azure.send('PUT', volumes, { location, tags: { 'muster:volumes-of': cluster.id } });
    blind();
    const warnings: string[] = [];
    await open().tearDown(cluster, { ...aWatch(), warn: (message) => warnings.push(message) });
    assert.deepEqual([await azure.leftovers(), await open().networks()], [[groupOf(cluster), volumes], []]);
    assert.match(warnings.join(), /stays, as these credentials lack `\*\/read`/);
  }
});

test('ranges of `ssh_from` that overlap admit the same addresses in one rule', async () => {
  const sshFrom = ['203.0.113.7/32', '198.51.100.0/25', '203.0.113.0/24', '198.51.100.128/25', '203.0.113.0/28'];
  await prepared(undefined, ownNetwork({ sshFrom }));
  const [{ properties }] = only('Network/networkSecurityGroups').properties.securityRules;
  assert.deepEqual(properties.sourceAddressPrefixes, ['198.51.100.0/25', '203.0.113.0/24', '198.51.100.128/25']);
});

const billedParts = () =>
  ['natGateways', 'publicIPAddresses'].flatMap((type) => azure.resources(`Microsoft.Network/${type}`));

test('a blocked tear-down deletes a NAT gateway that no machine uses, and `prepare` makes it again', async () => {
  const cluster = await prepared();
  const [network, { group }] = [only('Network/virtualNetworks').id, addForeignNetwork(azure)];
  const theirs = [
    azure.send(
      'PUT',
      `${group}/providers/Microsoft.Network/networkInterfaces/idle`,
      anInterface(`${network}/subnets/nodes`),
    ).id,
    azure.send('PUT', `${network}/subnets/theirs`, { properties: { addressPrefix: '10.0.200.0/24' } }).id,
  ];
  const status = async () => (await open().networks(cluster)).map(({ state, natDeleted }) => [state, natDeleted]);
  await assert.rejects(open().tearDown(cluster, aWatch()), {
    kind: 'conflict',
    message: /idle.*NAT gateway was deleted.$/,
  });
  assert.deepEqual([billedParts(), await status()], [[], [['failed', true]]]);

  await open().prepare(cluster, aWatch());
  assert.deepEqual(await status(), [['ready', undefined]]);
  assert.equal(only('Network/natGateways').properties.subnets.length, 1);
  const left = await azure.leftovers();
  assert.ok(theirs.every((id) => left.includes(id)));
  assert.deepEqual(beyondRole(azure.calls), []);
});

test("a blocked tear-down keeps a NAT gateway that another's machine or subnet has, and says that it is billed", async () => {
  for (const user of ['machine', 'subnet']) {
    azure.reset();
    const cluster = await prepared();
    const [network, natGateway] = [only('Network/virtualNetworks').id, { id: only('Network/natGateways').id }];
    const machine = `${addForeignNetwork(azure).group}/providers/Microsoft.Compute/virtualMachines/theirs`;
    if (user === 'machine') azure.send('PUT', machine, aMachine(`${network}/subnets/nodes`));
    else azure.send('PUT', `${network}/subnets/theirs`, { properties: { addressPrefix: '10.0.200.0/24', natGateway } });
    const before = billedParts();
    await assert.rejects(
      open().tearDown(cluster, aWatch()),
      /stays, since \S+\/theirs may be using it. Still billed: the NAT gateway.* the public address gateway/,
    );
    assert.deepEqual(billedParts(), before);
  }
});
