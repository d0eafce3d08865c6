import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { afterEach, test } from 'node:test';
import type { Cluster } from '../../packages/core/src/model/cluster.ts';
import type { Network } from '../../packages/core/src/model/template.ts';
import { aFilesystem, aTemplateWith, filesystemsSuite } from '../contract/providers/filesystems.ts';
import { aCluster, aWatch } from '../contract/providers/fixtures.ts';
import { types } from '../fakes/azure/arm/kind.ts';
import { addForeignNetwork } from '../fakes/azure/arm/samples.ts';
import { accountType, endpointType } from '../fakes/azure/arm/storage-accounts.ts';
import { groupIdOf } from '../fakes/azure/arm/world.ts';
import { filesystemsIn } from '../fakes/azure/filesystems.ts';
import { beyondRole } from '../fakes/azure/role.ts';
import { stageAzure } from '../fakes/azure/stage.ts';
import { Sandbox } from '../support/sandbox.ts';

const { azure, account, open, prepared, groupOf } = await stageAzure();
const { faults } = azure;
afterEach(() => assert.deepEqual(beyondRole(azure.calls), []));

filesystemsSuite('azure', async () => ({ ...account, ...filesystemsIn(azure) }));

const files = (settings = {}) => open(settings).filesystems!();
const asked = (more = {}) => ({ key: randomUUID(), name: 'data', sizeGb: null, type: null, ...more });
const declaring = (network?: Network) => aCluster(open(), account.cloud, aTemplateWith([aFilesystem('data')], network));
const shareOf = ({ id }: { id: string }, name = 'files') => `${id}/fileServices/default/shares/${name}`;
const made = async (cluster: Cluster, desired = asked()) => (await files()).create(cluster, desired, aWatch());

async function connected(network?: Network) {
  const cluster = await declaring(network);
  await open().prepare(cluster, aWatch());
  const data = await made(cluster);
  await (await files()).connect(cluster, data, aWatch());
  return { cluster, data };
}

test("an account has no public access or keys, and only NFS from the nodes' subnet reaches its endpoint", async () => {
  const { cluster, data } = await connected();
  const [{ name, kind, properties }] = azure.resources(accountType);
  const { publicNetworkAccess, allowSharedKeyAccess, networkAcls, supportsHttpsTrafficOnly } = properties;
  assert.deepEqual(
    [kind, publicNetworkAccess, allowSharedKeyAccess, networkAcls.defaultAction, supportsHttpsTrafficOnly],
    ['FileStorage', 'Disabled', false, 'Deny', false],
  );
  assert.equal(azure.send('GET', shareOf(data)).properties.enabledProtocols, 'NFS');
  const address = azure.resources(types.interface)[0].properties.ipConfigurations[0].properties.privateIPAddress;
  assert.equal((await (await files()).sourceOf(cluster, data)).source, `${address}:/${name}/files`);

  const [subnet] = azure.resources(types.subnet);
  assert.equal(subnet.properties.privateEndpointNetworkPolicies, 'NetworkSecurityGroupEnabled');
  const [{ id: membership }] = azure.resources(endpointType)[0].properties.applicationSecurityGroups;
  const rules = () =>
    azure
      .resources(types.securityGroup)[0]
      .properties.securityRules.map((rule: any) => rule.properties)
      .filter((rule: any) => rule.destinationApplicationSecurityGroups?.[0].id === membership)
      .toSorted((a: any, b: any) => a.priority - b.priority)
      .map(
        (it: any) => `${it.access} ${it.sourceAddressPrefixes ?? it.sourceAddressPrefix} ${it.destinationPortRange}`,
      );
  const expected = [`Allow ${subnet.properties.addressPrefix} 2049`, 'Deny * *'];
  assert.deepEqual(rules(), expected);
  await (await open().editing!()).update(cluster, aWatch());
  assert.deepEqual(rules(), expected);

  azure.calls.length = 0;
  await (await files()).connect(cluster, data, aWatch());
  assert.ok(azure.calls.every(({ method, action }) => method === 'GET' || action === 'Token'));
});

test('an existing network is left as it was, and the plan says who can reach the data', async () => {
  const { subnet } = addForeignNetwork(azure);
  const before = azure.resources();
  const network: Network = { kind: 'existing', ids: [subnet], sshFrom: [] };
  const { notes } = await open().resolve(aTemplateWith([aFilesystem('data')], network));
  assert.match(notes.join('\n'), /bills a private endpoint[^]*whatever can reach that subnet can read and write data/);
  const { cluster, data } = await connected(network);
  assert.match((await (await files()).sourceOf(cluster, data)).source, /^172\.20\.0\./);
  await open().tearDown(cluster, aWatch());
  await (await files()).remove(data, aWatch());
  assert.deepEqual(azure.resources(), before);
});

test('an account that a crash left without its share is listed, and then finished or deleted', async () => {
  const cluster = await prepared();
  const [first, second] = [asked({ sizeGb: 250, type: 'premium_zrs' }), asked({ name: 'apps' })];
  faults.refuse('FileShares_Create', { code: 'InternalServerError', status: 500 });
  for (const desired of [first, second]) await assert.rejects(made(cluster, desired), { kind: 'unavailable' });
  faults.clear();
  const listed = await (await files()).list();
  assert.deepEqual(
    listed.map(({ state }) => state),
    ['creating', 'creating'],
  );
  await (
    await files()
  ).remove(
    listed.find(({ key }) => key === second.key)!,
    aWatch(),
  );
  const { state, sizeGb, type } = await made(cluster, first);
  assert.deepEqual([state, sizeGb, type, azure.resources(accountType).length], ['available', 250, 'Premium_ZRS', 1]);
});

test("an account that ARM's listing does not show yet is not deleted with its group", async () => {
  const cluster = await prepared();
  const data = await made(cluster);
  faults.unlistedType = accountType;
  await open().tearDown(cluster, aWatch());
  faults.clear();
  assert.deepEqual(await (await files()).list(), [data]);
});

test('a lost reply to any change makes nothing twice', async () => {
  const cluster = await prepared();
  const actions = ['StorageAccounts_Create', 'FileShares_Create', 'PrivateEndpoints_CreateOrUpdate'];
  for (const action of [...actions, 'PrivateEndpoints_Delete', 'StorageAccounts_Delete'])
    faults.lose(action, { times: 1 });
  const [data, filesystems] = [await made(cluster), await files()];
  await filesystems.connect(cluster, data, aWatch());
  assert.deepEqual(
    (await filesystemsIn(azure).filesystems()).map(({ mountTargets }) => mountTargets),
    [1],
  );
  await filesystems.disconnect(cluster, data, aWatch());
  await filesystems.remove(data, aWatch());
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(await azure.leftovers(), []);
});

test('a share that someone deleted is not replaced by an empty one', async () => {
  const { cluster, data } = await connected();
  azure.send('DELETE', shareOf(data));
  const [{ state, reason }] = await (await files()).list();
  assert.match(`${state}: ${reason}`, /^failed: Its share is missing/);
  await assert.rejects(made(cluster, asked({ key: data.key })), { kind: 'conflict', message: /Undelete it/ });
  await assert.rejects((await files()).connect(cluster, data, aWatch()), { kind: 'conflict' });
  assert.throws(() => azure.send('GET', shareOf(data)), /does not exist/);
});

test('an endpoint that failed is made again, and one that was rejected is reported', async () => {
  const cluster = await prepared();
  const [data, filesystems] = [await made(cluster), await files()];
  faults.changeFailures.push({ code: 'InternalServerError', message: 'It went wrong.' });
  await assert.rejects(filesystems.connect(cluster, data, aWatch()), /Could not connect data.*It went wrong/);
  await filesystems.connect(cluster, data, aWatch());
  const [endpoint] = azure.resources(endpointType);
  assert.equal(endpoint.properties.provisioningState, 'Succeeded');
  endpoint.properties.privateLinkServiceConnections[0].properties.privateLinkServiceConnectionState.status = 'Rejected';
  azure.send('PUT', endpoint.id, endpoint);
  await assert.rejects(filesystems.connect(cluster, data, aWatch()), { kind: 'conflict', message: /is rejected/ });
  await assert.rejects(filesystems.sourceOf(cluster, data), /no working private endpoint/);
});

test('it grows within its limits, keeps its type, and is not deleted with a share of someone else', async () => {
  const [data, filesystems] = [await made(await prepared()), await files()];
  await filesystems.change(data, { sizeGb: 500 }, aWatch());
  await filesystems.change(data, { sizeGb: 200 }, aWatch());
  for (const change of [{ sizeGb: 102_401 }, { type: 'Premium_ZRS' }, { tags: { 'a/b': 'c' } }])
    await assert.rejects(filesystems.change(data, { ...change, name: 'other' }, aWatch()), { kind: 'invalid' });
  assert.deepEqual(await filesystems.list(), [{ ...data, sizeGb: 500 }]);
  azure.send('PUT', shareOf(data, 'theirs'), { properties: { shareQuota: 100 } });
  await assert.rejects(filesystems.remove(data, aWatch()), {
    kind: 'conflict',
    message: /also holds the share theirs/,
  });
  assert.equal(azure.resources(accountType).length, 1);
});

test("a copy with an account's tags is not listed, and another's endpoint in the group stays", async () => {
  const { cluster, data } = await connected();
  const { location, tags, kind, sku } = azure.resources(accountType)[0];
  const theirs = addForeignNetwork(azure);
  azure.send('PUT', `${theirs.group}/providers/${accountType}/muster${'0'.repeat(18)}`, { location, tags, kind, sku });
  assert.deepEqual(
    (await (await files()).list()).map(({ id }) => id),
    [data.id],
  );

  const { privateLinkServiceConnections } = azure.resources(endpointType)[0].properties;
  const properties = { subnet: { id: theirs.subnet }, privateLinkServiceConnections };
  azure.send('PUT', `${groupOf(cluster)}/providers/${endpointType}/theirs`, { location, properties });
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(
    azure.resources(endpointType).map(({ name }) => name),
    ['theirs'],
  );
  await assert.rejects((await files()).remove(data, aWatch()), {
    kind: 'conflict',
    message: /privateendpoints\/theirs/,
  });
});

test('the preflight finds what would stop a file system, and a required tag is on all that is made', async () => {
  const cluster = await declaring();
  const faultsOf = async (isNew: boolean, settings = {}) => {
    const filesystems = [{ isNew, type: null, sizeGb: null }];
    const demand = { cluster, network: false, machines: [], released: [], volumes: [], filesystems };
    const findings = await open(settings).preflight!([demand]);
    assert.deepEqual(findings.notes, []);
    return findings.faults.join('\n');
  };
  assert.equal(await faultsOf(true), '');
  faults.subscription.unregistered = ['Microsoft.Storage'];
  assert.match(await faultsOf(true), /az provider register --namespace Microsoft.Storage/);
  faults.subscription.register();
  faults.permissions = [{ actions: ['*'], notActions: ['Microsoft.Storage/*/action', '*/privateEndpoints/write'] }];
  assert.match(await faultsOf(true), /lack \S+PrivateEndpointConnectionsApproval[^]*lack \S+privateEndpoints\/write/);
  assert.match(await faultsOf(false), /lack \S+privateEndpoints\/write/);
  faults.clear();
  faults.subscription.requiredTags = [{ name: 'CostCentre', type: accountType }];
  assert.match(await faultsOf(true), /Could not make the file systems of .*checks the tag CostCentre/);
  assert.deepEqual(await azure.leftovers(), []);

  faults.subscription.requiredTags = [{ name: 'CostCentre' }];
  const settings = { tags: { CostCentre: '7' } };
  assert.equal(await faultsOf(true, settings), '');
  await open(settings).prepare(cluster, aWatch());
  const filesystems = await files(settings);
  await filesystems.connect(cluster, await filesystems.create(cluster, asked(), aWatch()), aWatch());
});

test('a size out of range is refused before anything is made', async () => {
  const origin = { kind: 'managed', sizeGb: 50, type: null } as const;
  await assert.rejects(
    open().resolve(aTemplateWith([aFilesystem('data', { origin })])),
    /filesystems.data.size: A file system on Azure has 100 to 102400 GB/,
  );
});

test('a cluster without file systems asks nothing about them', async () => {
  await open().tearDown(await prepared(), aWatch());
  const asking = azure.calls.filter(({ url }) => /Storage|privateEndpoints|applicationSecurity/i.test(url.href));
  assert.deepEqual(asking, []);
});

// It has no nodes, since a setup would log in to the addresses that the stand-in hands out.
test('the built muster keeps the data past a destroy, connects it again, and deletes it', async (t) => {
  const config = `clouds:
  london: ${JSON.stringify({ provider: 'azure', ...azure.settings })}
templates:
  lab:
    cloud: london
    image: ubuntu-24.04
    login: {user: ubuntu, key: ~/.ssh/id_ed25519}
    filesystems: {data: {mount: /data, size: 200}}
    pools: {compute: {count: 0, size: small}}
`;
  const [user, { filesystems }] = [new Sandbox(t, config, azure.env), filesystemsIn(azure)];
  await user.run('up lab --yes');
  const [{ id }] = await filesystems();
  await user.run('destroy lab --yes');
  assert.deepEqual(await azure.leftovers(), [groupIdOf(id), id]);
  assert.match((await user.run('up lab --yes')).stdout, /take over data \(a file system of 200 GB\)/);
  assert.deepEqual(await filesystems(), [{ id, mountTargets: 1 }]);
  await user.run('destroy lab --delete-volumes --yes');
  assert.deepEqual(await azure.leftovers(), []);
});
