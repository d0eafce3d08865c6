import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { aPool, aWatch } from '../providers/fixtures.ts';
import { stageCloudscale } from '../../fakes/cloudscale/stage.ts';

const { api, provider, started } = await stageCloudscale();
const volumes = await provider.volumes!();
const watch = aWatch();
const plain = { name: 'data', sizeGb: 100, type: 'bulk', zone: 'lpg1', scratch: false, description: '', tags: {} };
const aWish = (more = {}) => ({ ...plain, key: randomUUID(), fromBackup: null, ...more });
const named = (name: string) => ({ key: randomUUID(), name });

async function aVolume() {
  const node = await started([aPool('a')]);
  const volume = await volumes.create(node.cluster, aWish(), watch);
  return { ...node, volume, stored: api.project().volumes.get(volume.id) };
}

test('a size between steps, an unknown type and a device are refused', async () => {
  const { volume } = await aVolume();
  await volumes.check({ sizeGb: 7 });
  await assert.rejects(volumes.check({ sizeGb: 150, type: 'Bulk' }), /steps of 100 GB.*Choose 200/);
  await assert.rejects(volumes.check({ sizeGb: 101 }, volume), /Choose 200/);
  await assert.rejects(volumes.check({ type: 'gp3' }), /no volume type gp3. Choose ssd or bulk/);
  await assert.rejects(volumes.check({ device: '/dev/sdb' }), /Leave out --device/);
});

test('a lost reply makes no second volume or snapshot', async () => {
  api.faults.lose('POST volumes');
  api.faults.lose('POST volume-snapshots');
  const { volume } = await aVolume();
  const backup = await volumes.backUp(volume, named('one'), watch);
  assert.deepEqual([await volumes.list(), await volumes.backups()], [[volume], [backup]]);
});

test('a volume waits for a changing server, is found by its serial, and is not taken from another', async () => {
  const { id, volume, server, stored } = await aVolume();
  api.faults.changingFor = 6;
  await volumes.attach(volume, id, null, watch);
  const [attached] = await volumes.list();
  assert.equal(attached.paths[0], `/dev/disk/by-id/scsi-0QEMU_QEMU_HARDDISK_${volume.id}`);
  assert.ok(attached.paths.every((path) => path.includes(volume.id.slice(0, 20))));
  const other = await started([aPool('b')]);
  await assert.rejects(volumes.attach(volume, other.id, null, watch), /is attached to/);
  await assert.rejects(volumes.detach(volume, watch), /is attached to/);
  server.looksSinceOrder = 0;
  await volumes.detach(attached, watch);
  assert.deepEqual(stored.server_uuids, []);
});

test('a copy of a snapshot has its type, and is grown to the size asked for', async () => {
  const { cluster, volume } = await aVolume();
  const fromBackup = await volumes.backUp(volume, named('one'), watch);
  for (const more of [{ type: 'ssd' }, { zone: 'rma1' }, { type: null, sizeGb: 150 }])
    await assert.rejects(volumes.create(cluster, aWish({ fromBackup, ...more }), watch), /only be bulk, in lpg1|steps/);
  const copy = await volumes.create(cluster, aWish({ fromBackup, type: null, sizeGb: 300 }), watch);
  assert.deepEqual([copy.type, copy.sizeGb, (await volumes.list()).length], ['bulk', 300, 2]);
});

test("a volume takes its backups with it, but someone else's snapshot stops a restore and a removal", async () => {
  const { volume, stored } = await aVolume();
  const backup = await volumes.backUp(volume, named('one'), watch);
  const { uuid } = api.send('POST', 'volume-snapshots', { name: 'theirs', source_volume: volume.id });
  const { snapshots } = api.project();
  snapshots.get(uuid).created_at = new Date(backup.createdAt + 1000).toISOString();
  await assert.rejects(volumes.restore(volume, backup, 'token', watch), /newest snapshot. Delete theirs/);
  await assert.rejects(volumes.remove(volume, watch), /did not make: theirs/);
  assert.equal(snapshots.size, 2);

  snapshots.delete(uuid);
  api.faults.changingFor = 4;
  await volumes.restore(volume, backup, 'token', watch);
  assert.deepEqual([stored.reverts, stored.busyFor], [['my_lab-data-one'], 0]);
  await volumes.remove(volume, watch);
  assert.deepEqual([snapshots.size, api.project().volumes.has(volume.id)], [0, false]);
});

test('a volume that has lost its tags is left alone', async () => {
  const { volume, stored } = await aVolume();
  stored.tags = {};
  await assert.rejects(volumes.remove(volume, watch), /does not carry Muster's tags/);
  await assert.rejects(volumes.change(volume, { sizeGb: 200 }, watch), /does not carry Muster's tags/);
  assert.equal(api.project().volumes.get(volume.id).size_gb, 100);
});
