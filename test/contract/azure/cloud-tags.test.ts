import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { fillTemplate } from '../../../packages/core/src/features/stacks/fill.ts';
import { cloudKeys } from '../../../packages/core/src/providers/azure/settings.ts';
import { addInheritedCluster } from '../../fakes/azure/arm/inherited.ts';
import { types } from '../../fakes/azure/arm/kind.ts';
import { groupType } from '../../fakes/azure/arm/world.ts';
import { beyondRole } from '../../fakes/azure/role.ts';
import { stageAzure } from '../../fakes/azure/stage.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { aDisk } from '../providers/disks.ts';
import { aBatch, aPool, aTemplate, aWatch, idsOf, ownNetwork } from '../providers/fixtures.ts';

const { azure, open, planned, prepared, groupOf } = await stageAzure();
// A template would take this value for an expression.
const tags = { CostCentre: '[42]' };
const provider = open({ tags });
const [editing, volumes] = await Promise.all([provider.editing!(), provider.volumes!()]);
const aVolume = { name: 'data', sizeGb: 10, type: null, zone: null, scratch: false, description: '', fromBackup: null };
const tagsAt = (id: string) => azure.resources().find((it) => it.id.toLowerCase() === id.toLowerCase())!.tags;

test("everything that is made has the cloud's tags, from the call that makes it", async (t) => {
  const folder = scratchFolder();
  t.after(() => rmSync(folder, { recursive: true }));
  azure.faults.subscription.requiredTags = [{ name: 'CostCentre' }];
  const gateway = { role: 'hub', port: 51_820, clientToClient: false, peerRange: '100.64.0.0/24' } as const;
  const settings = { availability_set: 'set', proximity_placement_group: 'near' };
  const pools = [aPool('gateway', { publicIp: true }), aPool('compute', { settings })];
  const cluster = await planned(pools, ownNetwork({ gateway }));
  await provider.prepare(cluster, aWatch());
  const launch = async (pool: string, number: number, own?: object) =>
    idsOf(await provider.launch(cluster, { ...aBatch(cluster, pool, [number]), own }))[0];
  const [hub, builder] = [await launch('gateway', 1), await launch('compute', 1)];
  await launch('gateway', 2, { ip: '10.0.0.99', tags: { team: 'a' } });
  azure.send('DELETE', `${groupOf(cluster)}/providers/${types.address}/hub`);
  await (await provider.gateways!()).route(cluster, hub, ['10.1.0.0/16'], aWatch());
  await editing.update(cluster, aWatch());

  const volume = await volumes.create(cluster, { ...aVolume, key: randomUUID(), tags: {} }, aWatch());
  const backup = await volumes.backUp(volume, { key: randomUUID(), name: 'nightly' }, aWatch());
  await volumes.restore(volume, backup, 'token', aWatch());

  const imaging = await provider.imaging!();
  const anImage = (name: string) => ({ key: randomUUID(), name, baked: [] });
  idsOf(await provider.power(cluster, [builder], 'off'));
  await imaging.capture(cluster, builder, anImage('built'), aWatch());
  const watch = { ...aWatch(), resumeFrom: null, checkpoint() {}, progress() {} };
  await imaging.upload(
    anImage('imported'),
    aDisk(folder, 'seed').disk,
    { architecture: 'x86_64', firmware: 'uefi' },
    watch,
  );

  const made = azure.resources().filter(({ type }) => type !== types.subnet);
  assert.deepEqual(
    made.filter((it) => it.tags?.CostCentre !== '[42]').map(({ id }) => id),
    [],
  );
  const leftOut = [types.subnet, types.reservationGroup, types.reservation];
  const all = [groupType, ...Object.values(types)].filter((type) => !leftOut.includes(type));
  assert.deepEqual(new Set(made.map(({ type }) => type)), new Set(all));
  assert.deepEqual(beyondRole(azure.calls), []);
});

test("a stack's group has them", async () => {
  const stacks = await provider.stacks!();
  const text = readFileSync(new URL('../../fixtures/arm/network.json', import.meta.url), 'utf8');
  const { request } = fillTemplate({ file: 'net', text }, stacks.dialect, { name: 'net', values: new Map() });
  await stacks.deploy({ name: 'net', id: randomUUID() }, request, aWatch());
  assert.equal(azure.resources(groupType)[0].tags.CostCentre, '[42]');
});

test("a pool's or a volume's own tag wins in any case", async () => {
  const cluster = await prepared([aPool('compute', { tags: { costcentre: '7' } })]);
  const [id] = idsOf(await provider.launch(cluster, aBatch(cluster, 'compute', [1])));
  const shown = async () => (await editing.tagsOf(cluster, [id])).get(id);
  assert.deepEqual([await shown(), tagsAt(id).CostCentre], [{ costcentre: '7' }, undefined]);

  const volume = await volumes.create(cluster, { ...aVolume, key: randomUUID(), tags: { CostCentre: '8' } }, aWatch());
  const backup = await volumes.backUp(volume, { key: randomUUID(), name: 'nightly' }, aWatch());
  assert.deepEqual([tagsAt(volume.id).CostCentre, tagsAt(backup.id).CostCentre], ['8', '8']);
});

test('an update tags an older network, and adoption tags what it takes over', async () => {
  const cluster = await prepared([aPool('compute')]);
  await editing.update(cluster, aWatch());
  const lacking = () => azure.resources().filter((it) => it.tags?.['muster:cluster'] && !it.tags.CostCentre);
  assert.deepEqual(lacking(), []);
  const [{ id }] = addInheritedCluster(azure, 'old', ['compute001']).machines;
  await (await provider.adoption!()).adopt(cluster, { id, pool: 'compute', number: 1 }, aWatch());
  assert.deepEqual([lacking(), tagsAt(id).CostCentre], [[], '[42]']);
});

test("tags that Azure would refuse, alone or with a pool's or a volume's, are refused beforehand", async () => {
  const many = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`t${at}`, 'x']));
  for (const bad of [{ 'a/b': 'x' }, { 'muster:cluster': 'x' }, many(44)])
    assert.ok(!cloudKeys.tags.safeParse(bad).success);
  await provider.resolve(aTemplate([aPool('a', { tags: many(44) })]));
  await assert.rejects(provider.resolve(aTemplate([aPool('a', { tags: many(45) })])), /pools.a.tags: .* 46 tags/);
  await assert.rejects(volumes.check({ tags: many(43) }), /44 tags/);
});
