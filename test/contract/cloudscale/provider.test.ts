import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { recoveryMetadataOf } from '../../../packages/core/src/model/recovery-metadata.ts';
import { review } from '../../../packages/core/src/providers/cloudscale/review.ts';
import { aBatch, aPool, aTemplate, aWatch, idsOf, ownNetwork, publicKey, verdicts } from '../providers/fixtures.ts';
import { hostKeyOf } from '../../fakes/cloudscale/api/servers.ts';
import { tokens } from '../../fakes/cloudscale/server.ts';
import { stageCloudscale } from '../../fakes/cloudscale/stage.ts';

const { api, provider, planned, started } = await stageCloudscale();
const aGroup = (name: string, zone = 'lpg1') =>
  api.send('POST', 'server-groups', { name, zone, type: 'anti-affinity' });
const aNetwork = (name: string, more = {}) => api.send('POST', 'networks', { name, zone: 'lpg1', ...more });

function aWarnedWatch() {
  const warnings: string[] = [];
  return { ...aWatch(), warnings, warn: (message: string) => void warnings.push(message) };
}

test('a generic size is the smallest flavor that fits, and never one with a GPU', async () => {
  const { resolution } = await planned([aPool('a', { sizes: ['small', 'medium', 'large', 'xlarge', 'plus-8-4'] })]);
  assert.deepEqual(resolution.pools[0].types, ['flex-4-1', 'flex-4-2', 'flex-8-4', 'flex-32-8', 'plus-8-4']);
});

test('an image is a slug, a common name, or a custom image by slug or UUID', async () => {
  const [uuid, twins] = [randomUUID(), [randomUUID(), randomUUID()]];
  for (const [id, slug] of [[uuid, 'ours'], ...twins.map((twin) => [twin, 'twin'])])
    api.project().customImages.set(id, { uuid: id, slug, name: slug, tags: {}, zones: [{ slug: 'lpg1' }] });
  const images = ['custom:ours', `custom:${uuid}`, 'debian-13', 'rocky-9'];
  const { cluster, server } = await started(images.map((image, index) => aPool(`p${index}`, { image })));
  assert.deepEqual(
    cluster.resolution.pools.map(({ image }) => image),
    [uuid, uuid, 'debian-13', 'rockylinux-9'],
  );
  assert.equal(server.image.slug, 'custom:ours');
  await assert.rejects(planned([aPool('a', { image: 'custom:twin' })]), new RegExp(twins.join(', ')));
});

test("a server gets all of its pool's settings, and the defaults otherwise", async () => {
  const [byName, byId] = [aGroup('web'), aGroup('db')];
  aGroup('web', 'rma1');
  const settings = { ipv6: false, ssh_keys: [`${publicKey} ben`], server_groups: ['web', byId.uuid] };
  const full = { zone: 'lpg1', disk: { sizeGb: 50, type: 'ssd' }, userData: '#cloud-config\n', tags: { team: 'a b' } };
  const { request } = (await started([aPool('web_tier', { ...full, publicIp: true, settings })])).server;
  assert.deepEqual(
    [request.name, request.volume_size_gb, request.user_data, request.tags.team, request.use_ipv6],
    ['my-lab-web-tier001', 50, '#cloud-config\n', 'a b', false],
  );
  assert.deepEqual(request.ssh_keys, [publicKey, `${publicKey} ben`]);
  assert.deepEqual(request.server_groups, [byName.uuid, byId.uuid]);

  const { server } = await started([aPool('plain', { zone: 'rma1' })]);
  assert.deepEqual(
    [server.zone.slug, server.request.volume_size_gb, server.interfaces.map(({ type }: any) => type)],
    ['rma1', 10, ['private']],
  );
});

test('groups and networks that are unknown, ambiguous or unfit are all reported, with the candidates', async () => {
  const twins = [aGroup('twin'), aGroup('twin')].map(({ uuid }) => uuid);
  aGroup('far', 'rma1');
  aNetwork('bare', { auto_create_ipv4_subnet: false });
  const pool = aPool('a', { settings: { server_groups: ['twin', 'nope', 'far'] } });
  await assert.rejects(planned([pool], { kind: 'existing', ids: ['bare', 'lost'], sshFrom: [] }), (error: any) => {
    for (const part of [twins.join(', '), 'no server group nope. Choose from: twin', 'far is in rma1'])
      assert.ok(error.message.includes(part), error.message);
    return /no network lost[^]*bare has no subnet/.test(error.message);
  });
  await assert.rejects(planned([aPool('a', { zone: 'zrh9' })]), /no zone zrh9.*lpg1, rma1/);
});

test('what the cloud lacks is refused by name, with no call', () => {
  const pools = [
    aPool('a', { spot: true, zone: 'lpg1', disk: { sizeGb: 9, type: 'bulk' }, tags: { 'muster-pool': 'x' } }),
    aPool('b', { zone: 'rma1', count: 5, settings: { anti_affinity: true, use_password: true } }),
  ];
  const template = { ...aTemplate(pools, ownNetwork({ subnet: '10.0.0.0/25' })), login: null };
  assert.deepEqual(
    review(template).map(({ path }) => path.join('.').replace('pools.', '')),
    ['network.subnet', 'a.spot', 'a', 'a.disk', 'a.disk.type', 'a.tags.muster-pool', 'b.zone', 'b.anti_affinity'],
  );
});

test('a cluster joins networks in order, keeps its nodes apart, and leaves what was there', async () => {
  const networks = [aNetwork('back'), aNetwork('front')].map(({ uuid }) => uuid);
  const before = await api.leftovers();
  const pool = aPool('a', { settings: { anti_affinity: true } });
  const { cluster, id, server } = await started([pool], { kind: 'existing', ids: ['front', networks[0]], sshFrom: [] });
  assert.deepEqual(
    server.interfaces.map(({ network }: any) => network.uuid),
    networks.toReversed(),
  );
  assert.deepEqual([server.server_groups.length, server.server_groups[0].name], [1, 'my_lab-a']);
  assert.equal((await provider.networks()).length, 1);
  assert.deepEqual(await provider.readRecoveryMetadata(cluster.id), recoveryMetadataOf(cluster));
  idsOf(await provider.remove(cluster, [id]));
  await provider.tearDown(cluster, aWatch());
  assert.deepEqual(await api.leftovers(), before);
});

test('a network whose subnet was refused is finished by the next try', async () => {
  const cluster = await planned([aPool('a')]);
  api.faults.refuse('POST subnets', { code: 'quota', message: 'Quota exceeded.', times: 1 });
  await assert.rejects(provider.prepare(cluster, aWatch()), { kind: 'quota', message: /Quota exceeded/ });
  assert.equal((await provider.networks(cluster))[0].state, 'creating');
  await provider.prepare(cluster, aWatch());
  assert.deepEqual([api.project().networks.size, api.project().subnets.size], [1, 1]);
});

test('a blueprint that is too large, or that the cloud refuses, is done without, with a warning', async () => {
  for (const [group, mostTags] of [[randomBytes(12_000).toString('hex'), Infinity] as const, ['a', 2] as const]) {
    api.faults.mostTags = mostTags;
    const [cluster, watch] = [await planned([aPool('a', { groups: [group] })]), aWarnedWatch()];
    await provider.prepare(cluster, watch);
    assert.match(watch.warnings.join(), /does not fit/);
    assert.deepEqual(
      [(await provider.networks(cluster))[0].state, await provider.readRecoveryMetadata(cluster.id)],
      ['ready', null],
    );
  }
});

test('`changing` is waited out, and a server that stays so is a conflict', async () => {
  api.faults.changingFor = 5;
  const { cluster, id, server } = await started([aPool('a')]);
  assert.deepEqual(idsOf(await provider.power(cluster, [id], 'off')), [id]);
  assert.deepEqual([server.status, api.count('POST servers/ID/stop')], ['stopped', 1]);
  api.faults.changingFor = Infinity;
  const outcomes = [...(await provider.power(cluster, [id], 'on')), ...(await provider.remove(cluster, [id]))];
  assert.deepEqual(verdicts(outcomes), ['rejected conflict', 'rejected conflict']);
  assert.deepEqual([api.count('POST servers/ID/start'), api.count('DELETE servers/ID')], [0, 1]);
});

test('host keys are empty until the cloud has them, and are never those of another cluster', async () => {
  api.faults.keylessFor = Infinity;
  const { cluster, id } = await started([aPool('a')]);
  assert.deepEqual(await provider.hostKeys!(cluster, id), []);
  api.faults.keylessFor = 0;
  assert.deepEqual(await provider.hostKeys!(cluster, id), [hostKeyOf(id)]);
  assert.deepEqual(await provider.hostKeys!({ ...cluster, id: randomUUID() }, id), []);
});

test('a password comes from the environment, and reaches only the request for the server', async () => {
  const pools = [aPool('a', { settings: { use_password: true } })];
  await assert.rejects(planned(pools), /MUSTER_NODE_PASSWORD is not set/);
  process.env.MUSTER_NODE_PASSWORD = 'open sesame\r\n';
  const { cluster, server } = await started(pools);
  assert.equal(server.request.password, 'open sesame');
  api.faults.refuse('POST servers', { code: 'weak', message: `open sesame is too weak for ${tokens.first}.` });
  const outcomes = await provider.launch(cluster, aBatch(cluster, 'a', [2]));
  assert.match(JSON.stringify(outcomes), /\*\*\* is too weak/);
  assert.doesNotMatch(
    JSON.stringify([cluster, outcomes, await provider.readRecoveryMetadata(cluster.id)]),
    /sesame|dummyfirst/,
  );
});

test('a token that is missing, wrong or read-only is named as the cause, and never repeated', async () => {
  const cluster = await planned([aPool('a')]);
  const refuses = async (env: object, message: RegExp) => {
    Object.assign(process.env, api.env, env);
    const error = await provider.prepare(cluster, aWatch()).catch((thrown) => thrown);
    assert.equal(error.kind, 'auth');
    assert.match(error.message, message);
    assert.doesNotMatch(error.message, /dummy/);
  };
  await refuses({ CLOUDSCALE_API_TOKEN: ' ' }, /CLOUDSCALE_API_TOKEN is not set/);
  await refuses({ CLOUDSCALE_API_TOKEN: 'dummy\nx' }, /holds characters/);
  await refuses({ CLOUDSCALE_API_TOKEN: 'dummywrong' }, /401: Invalid token.*revoked/);
  await refuses({ CLOUDSCALE_API_TOKEN: tokens.readOnly }, /403.*may write/);
  await refuses({ CLOUDSCALE_API_URL: api.url.replace('//', '//me:dummy@') }, /CLOUDSCALE_API_URL must be/);
  Object.assign(process.env, { CLOUDSCALE_API_TOKEN: ` ${tokens.first}\r\n`, CLOUDSCALE_API_URL: `${api.url}/` });
  assert.equal(await provider.identify(), cluster.account);
});

test('a status that cannot be read is unknown, and a failed server that will not start is left to support', async () => {
  const { cluster, id, server } = await started([aPool('a')]);
  const look = async () => (await provider.machines(cluster))[0];
  server.status = 'novel';
  while ((await look()).state === 'pending');
  assert.equal((await look()).state, 'unknown');
  server.status = 'error';
  const [outcome]: any[] = await provider.power(cluster, [id], 'on');
  assert.deepEqual([verdicts([outcome]), (await look()).state], [['rejected invalid'], 'failed']);
  assert.match(outcome.fault.message, /The server is error.*support/);
});
