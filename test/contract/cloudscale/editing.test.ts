import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { aBatch, aPool, aWatch, idsOf, verdicts } from '../providers/fixtures.ts';
import { stageCloudscale } from '../../fakes/cloudscale/stage.ts';

const { api, provider, started } = await stageCloudscale();
const editing = await provider.editing!();

test("a fixed address is judged by the joined subnet, its gateway and anyone's servers", async () => {
  api.send('POST', 'networks', { name: 'shared', zone: 'lpg1' });
  const [subnet] = api.project().subnets.values();
  subnet.gateway_address = '172.16.0.9';
  const network = { kind: 'existing' as const, ids: ['shared'], sshFrom: [] };
  const [{ cluster }, other] = [await started([aPool('a')], network), await started([aPool('a')], network)];
  const check = (address: string) => editing.checkAddress(cluster, 'a', address);
  await check('172.16.0.1');
  await assert.rejects(check('10.0.0.5'), /outside the subnet 172.16.0.0\/24/);
  await assert.rejects(check('172.16.0.255'), /reserved/);
  await assert.rejects(check('172.16.0.9'), /gateway/);
  await assert.rejects(check('172.16.0.102'), new RegExp(`in use.*${other.id}`));
  const batch = { ...aBatch(cluster, 'a', [2]), own: { ip: '172.16.0.102' } };
  assert.deepEqual(verdicts(await provider.launch(cluster, batch)), ['rejected conflict']);
});

test('a flavor changes only on a stopped server of the cluster, and a lost reply is no failure', async () => {
  const { cluster, id, server } = await started([aPool('a')]);
  await assert.rejects(editing.resize(cluster, id, 'plus-8-4', aWatch()), /only while it is stopped/);
  idsOf(await provider.power(cluster, [id], 'off'));
  await assert.rejects(editing.resize({ ...cluster, id: randomUUID() }, id, 'plus-8-4', aWatch()), /left alone/);
  api.faults.changingFor = 4;
  api.faults.lose('PATCH servers/ID', { times: 1 });
  await editing.resize(cluster, id, 'plus-8-4', aWatch());
  assert.deepEqual([server.flavor.slug, server.status], ['plus-8-4', 'stopped']);
});

test('a new name shows in the control panel, as a host name', async () => {
  const { cluster, id, server } = await started([aPool('a')]);
  await editing.relabel(cluster, id, { name: 'big_one', tags: {} });
  assert.deepEqual([server.name, (await provider.machines(cluster))[0].alias], ['my-lab-big-one', 'big_one']);
});

test('an update keeps the zone and the groups that were found, and anti_affinity holds for new servers only', async () => {
  const aGroup = () => api.send('POST', 'server-groups', { name: 'web', zone: 'rma1', type: 'anti-affinity' }).uuid;
  const web = aGroup();
  const pool = (anti_affinity: boolean, zone: string | null = null) =>
    aPool('a', { zone, settings: { server_groups: ['web'], anti_affinity } });
  const { cluster, server } = await started([pool(false, 'rma1')]);
  aGroup();
  await assert.rejects(editing.revise(cluster, { ...cluster.template, pools: [pool(false, 'lpg1')] }), /are in rma1/);
  for (const [number, apart] of [[2, true] as const, [3, false] as const]) {
    const template = { ...cluster.template, pools: [pool(apart)] };
    const revised = { ...cluster, template, resolution: (await editing.revise(cluster, template)).resolution };
    await editing.update(revised, aWatch());
    const [id] = idsOf(await provider.launch(revised, aBatch(revised, 'a', [number])));
    const groups = api.project().servers.get(id).server_groups;
    assert.deepEqual([groups[0].uuid, groups.length, server.server_groups.length], [web, apart ? 2 : 1, 1]);
  }
});
