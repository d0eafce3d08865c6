import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test, type TestContext } from 'node:test';
import type { Network } from '../../../packages/core/src/model/template.ts';
import { readCredentials } from '../../../packages/core/src/providers/openstack/credentials.ts';
import { openstack } from '../../../packages/core/src/providers/openstack/definition.ts';
import { readCloudSettings } from '../../../packages/core/src/providers/openstack/settings.ts';
import { aBatch, aCluster, aPool, aTemplate, aWatch, hastyClock, idsOf, verdicts } from '../providers/fixtures.ts';
import { aForeignServer, aNetwork } from '../../fakes/openstack/foreign.ts';
import { startFront } from '../../fakes/openstack/front.ts';
import { aStandIn } from '../../fakes/openstack/stand-in/server.ts';

const joining = (...ids: string[]): Network => ({ kind: 'existing', ids, sshFrom: [] });

async function aStage(t: TestContext) {
  const project = await aStandIn();
  const front = await startFront(t, project.backend);
  const settings = { auth_url: `${front.url}/identity/v2.0`, user: 'ada', project: 'physics' };
  const cloud = { name: 'test', provider: 'openstack', settings };
  const open = (secret: string) => openstack.open(cloud, { home: '', clock: hastyClock, secret: { secret } });
  return { project, front, cloud, open, provider: await open(project.login.password) };
}

test("the config's password goes before the environment's secrets, and is in no message", async (t) => {
  const exported = { OS_CLOUD: 'other', OS_AUTH_URL: 'http://127.0.0.1:9', OS_APPLICATION_CREDENTIAL_ID: 'c0ffee' };
  const { auth } = readCredentials(readCloudSettings({ user: 'ada', project: 'p' }), exported, 'hunter2');
  assert.match(JSON.stringify(auth), /"methods":\["password"\].*"password":"hunter2"/);
  const { open, front } = await aStage(t);
  front.faults.refuse('*', { code: 'BadRequest', message: "'hunter2' is not valid" });
  await assert.rejects((await open('hunter2')).identify(), /'\*\*\*' is not valid/);
});

test('`default` is the one network that Nova would take, and each pool has its own interfaces', async (t) => {
  const { project, provider, cloud } = await aStage(t);
  const resolve = () => provider.resolve(aTemplate([aPool('a')], joining('default')));
  await assert.rejects(resolve(), /no network to use as the default/);
  const campus = aNetwork(project, 'campus', { shared: true, project_id: 'admin' });
  const lent = aNetwork(project, 'lent', { project_id: 'admin' });
  const pools = [
    aPool('a', { settings: { networks: ['default'] } }),
    aPool('b', { settings: { networks: ['lent', 'campus'] } }),
  ];
  const cluster = await aCluster(provider, cloud, aTemplate(pools, joining('default', 'campus', 'lent')));
  await provider.prepare(cluster, aWatch());
  for (const pool of ['a', 'b']) idsOf(await provider.launch(cluster, aBatch(cluster, pool, [1])));
  assert.deepEqual(
    project.world.all('servers').map(({ request }) => request.server.networks.map(({ uuid }) => uuid)),
    [[campus], [lent, campus]],
  );

  await assert.rejects(provider.resolve(aTemplate([aPool('a')], joining('default', 'campus'))), /one network twice/);
  await assert.rejects(provider.resolve(aTemplate(pools, joining('campus'))), /a.networks: default is not in network/);
  aNetwork(project, 'mine');
  await assert.rejects(resolve(), /several networks.*campus, mine\.$/);
});

test('a server that is claimed is a node, and its floating address outlives it with a warning', async (t) => {
  const { project, provider, cloud } = await aStage(t);
  const network = aNetwork(project, 'campus');
  const { id, floating, server } = await aForeignServer(project, 'old-a007', network, true);
  const other = await aForeignServer(project, 'old-a008', network);
  server.metadata = { owner: 'ada' };
  const cluster = await aCluster(provider, cloud, aTemplate([aPool('a')], joining('campus')));
  const adoption = await provider.adoption!();
  const claim = (into = cluster, which = id) => adoption.adopt(into, { pool: 'a', number: 7, id: which }, aWatch());
  assert.deepEqual(
    [...(await adoption.find([id, randomUUID()]))].map(([key, { clusterId }]) => [key, clusterId]),
    [[id, '']],
  );
  assert.deepEqual(verdicts(await provider.remove(cluster, [id])), ['rejected invalid']);

  server['OS-EXT-STS:task_state'] = 'image_uploading';
  await claim();
  await claim({ ...cluster, resolution: { ...cluster.resolution, details: null } });
  const [machine, ...more] = await provider.machines(cluster);
  assert.deepEqual(
    [machine.number, machine.state, machine.publicIp, server.metadata.owner, more],
    [7, 'running', floating.floating_ip_address, 'ada', []],
  );
  await assert.rejects(claim({ ...cluster, id: randomUUID() }), {
    kind: 'conflict',
    message: /belongs to another .*my_lab/,
  });
  await assert.rejects(claim(cluster, randomUUID()), /no longer exists/);
  other.server.status = 'SHELVED_OFFLOADED';
  await assert.rejects(claim(cluster, other.id), /is SHELVED_OFFLOADED.*Start it/);

  assert.deepEqual(verdicts(await provider.power(cluster, [id], 'off')), ['accepted']);
  const [outcome] = await provider.remove(cluster, [id]);
  assert.ok(outcome.status === 'accepted' && outcome.warning?.includes(`ip delete ${machine.publicIp}`));
  await provider.tearDown(cluster, aWatch());
  const port = project.world.all('ports').find(({ device_id }) => device_id === other.id);
  assert.deepEqual(new Set(await project.leftovers()), new Set([network, floating.id, other.id, port.id]));
});
