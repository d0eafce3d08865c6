import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import type { Cluster } from '../../packages/core/src/model/cluster.ts';
import { types } from '../fakes/azure/arm/kind.ts';
import { groupType } from '../fakes/azure/arm/world.ts';
import { stageAzure } from '../fakes/azure/stage.ts';
import { aBatch, aPool, aWatch, idsOf, verdicts } from '../contract/providers/fixtures.ts';

const { azure, open, prepared, launched, removed, groupOf } = await stageAzure();
const provider = open();
const [volumes, editing] = await Promise.all([provider.volumes!(), provider.editing!()]);
const failure = { code: 'InternalDiskManagementError', message: 'It broke.' };
const cut = { code: 'AuthorizationFailed', status: 403 };
const usual = {
  name: 'data',
  sizeGb: 10,
  type: null,
  zone: null,
  scratch: false,
  description: '',
  tags: {},
  fromBackup: null,
};
const aVolume = (cluster: Cluster, more = {}) =>
  volumes.create(cluster, { ...usual, key: randomUUID(), ...more }, aWatch());
const dataDisks = () => azure.resources(types.disk).filter(({ properties }) => !properties.osType);

test('a restore that is cut off at any call shows one volume, and ends with one disk from the snapshot', async () => {
  const cluster = await prepared();
  let volume = await aVolume(cluster, { tags: { team: 'a' }, zone: '2' });
  const backup = await volumes.backUp(volume, { key: randomUUID(), name: 'nightly' }, aWatch());
  let cutWithTwo = 0;
  for (let skip = 0, isThrough = false; !isThrough; skip++) {
    const restore = () => volumes.restore(volume, backup, `token ${skip}`, aWatch());
    azure.faults.refuse('*', { ...cut, skip });
    isThrough = await restore().then(
      () => true,
      () => false,
    );
    azure.faults.clear();
    if (dataDisks().length === 2) cutWithTwo++;
    assert.deepEqual(
      (await volumes.list()).map(({ key, state }) => [key, state]),
      [[volume.key, 'available']],
    );
    await restore();
    const [now] = await volumes.list();
    assert.notEqual(now.id, volume.id);
    assert.deepEqual({ ...now, id: '', createdAt: 0 }, { ...volume, id: '', createdAt: 0 });
    assert.deepEqual(
      dataDisks().map(({ properties }) => properties.creationData.sourceResourceId),
      [backup.id],
    );
    volume = now;
  }
  assert.ok(cutWithTwo > 1);

  azure.faults.refuse('Disks_Delete', cut);
  await assert.rejects(volumes.restore(volume, backup, 'given up', aWatch()));
  azure.faults.clear();
  await volumes.remove(volume, aWatch());
  assert.deepEqual(dataDisks(), []);
});

test("the volumes' group stays while it holds anything, and no longer", async () => {
  const cluster = await prepared();
  const hasGroup = () => azure.resources(groupType).some(({ name }) => name.endsWith('-volumes'));
  azure.faults.refuse('Disks_CreateOrUpdate', { code: 'QuotaExceeded', status: 409, times: 2 });
  await assert.rejects(aVolume(cluster), /QuotaExceeded/);
  assert.equal(hasGroup(), false);
  await Promise.allSettled([aVolume(cluster), aVolume(cluster)]);
  const [volume] = await volumes.list();
  const backup = await volumes.backUp(volume, { key: randomUUID(), name: 'nightly' }, aWatch());
  await provider.tearDown(cluster, aWatch());
  assert.deepEqual(await provider.networks(), []);

  await volumes.remove(volume, aWatch());
  assert.deepEqual(await volumes.backups(), [backup]);
  const theirs = `${groupOf(cluster)}-volumes/providers/Microsoft.Storage/storageAccounts/archive`;
  azure.send('PUT', theirs, { location: azure.location });
  await volumes.removeBackup(backup, aWatch());
  assert.equal(hasGroup(), true);
  azure.send('DELETE', theirs);
  await provider.tearDown(await prepared(), aWatch());
  assert.deepEqual(await azure.leftovers(), []);
});

test('an attachment gets over a lost reply, leaves nothing when it fails, and minds zones and sizes', async () => {
  const cluster = await prepared();
  const [id] = await launched(cluster, 'compute');
  const [volume, zonal] = [await aVolume(cluster), await aVolume(cluster, { zone: '1', name: 'zonal' })];
  const slots = () =>
    azure.machines()[0].properties.storageProfile.dataDisks.map((it: any) => [it.lun, it.deleteOption]);
  azure.faults.changeFailures.push(failure);
  await assert.rejects(volumes.attach(volume, id, '3', aWatch()), /It broke/);
  assert.deepEqual(slots(), []);
  azure.faults.lose('VirtualMachines_AttachDetachDataDisks', { times: 1 });
  await volumes.attach(volume, id, '3', aWatch());
  assert.deepEqual(slots(), [[3, 'Detach']]);
  const now = (await volumes.list()).find(({ key }) => key === volume.key)!;
  assert.deepEqual(now.paths, ['/dev/disk/azure/data/by-lun/3', '/dev/disk/azure/scsi1/lun3']);

  await assert.rejects(volumes.attach(zonal, id, null, aWatch()), /zone 1/);
  for (const [wish, cause] of [
    [{ sizeGb: 5000 }, /4 TiB/],
    [{ device: '/dev/sdc' }, /LUN/],
    [{ type: 'gp3' }, /Choose from: StandardSSD_LRS/],
    [{ type: 'Premium_ZRS' }, /in place/],
    [{ tags: { 'a/b': '' } }, /cannot hold/],
  ] as const)
    await assert.rejects(volumes.check(wish, now), cause);
  await volumes.detach(now, aWatch());
  azure.faults.changeFailures.push(failure);
  await assert.rejects(volumes.change(now, { type: 'Premium_LRS' }, aWatch()), /It broke/);
  assert.deepEqual(
    (await volumes.list()).map(({ state }) => state),
    ['available', 'available'],
  );
  await volumes.change(zonal, { sizeGb: 5000, type: 'premium_lrs' }, aWatch());
  assert.deepEqual(
    dataDisks().map(({ sku }) => sku.name),
    ['StandardSSD_LRS', 'Premium_LRS'],
  );
});

test("a fixed address's interface is not left by a refused VM, and one left by a crash is swept", async () => {
  const cluster = await prepared();
  const network = await azure.leftovers();
  const launch = () =>
    provider.launch(cluster, { ...aBatch(cluster, 'login', [1]), own: { ip: '10.0.0.50', name: 'front_door' } });
  for (const shortageShows of ['at once', 'in the operation'] as const) {
    Object.assign(azure.faults, { shortageShows }).capCapacity(0);
    assert.deepEqual(verdicts(await launch()), ['rejected capacity']);
    assert.deepEqual(await azure.leftovers(), network);
    azure.faults.clear();
  }
  azure.faults.refuse('VirtualMachines_CreateOrUpdate', { code: 'InternalServerError', status: 500 });
  assert.deepEqual(verdicts(await launch()), ['unknown unavailable']);
  azure.faults.clear();
  await editing.checkAddress(cluster, 'login', '10.0.0.50');
  const [id] = idsOf(await launch());
  await assert.rejects(editing.checkAddress(cluster, 'login', '10.0.0.50'), /in use, by the interface login001/);

  await editing.relabel(cluster, id, { tags: { team: 'a' } });
  const [{ privateIp, publicIp, alias }] = await provider.machines(cluster);
  assert.deepEqual([privateIp, publicIp !== null, alias], ['10.0.0.50', true, 'front_door']);
  assert.equal(
    azure.resources().filter(({ tags }) => tags?.team === 'a' && tags['muster:cluster'] === cluster.id).length,
    3,
  );
  await removed(cluster);
  await assert.rejects(editing.relabel(cluster, id, { tags: { team: 'b' } }), /does not belong to/);
  assert.deepEqual(await azure.leftovers(), network);
});

test('a size that needs a rebuild is refused, and one that fails is taken back', async () => {
  const cluster = await prepared([aPool('compute'), aPool('desk', { image: 'windows-2022' })]);
  const [[linux], [windows]] = [await launched(cluster, 'compute'), await launched(cluster, 'desk')];
  await assert.rejects(editing.typeFor(cluster, 'compute', 'Standard_D2ps_v5', [linux]), /x64.*needs a rebuild/);
  await assert.rejects(editing.typeFor(cluster, 'compute', 'Standard_D2s_v6', [linux]), /SCSI.*needs a rebuild/);
  await assert.rejects(editing.typeFor(cluster, 'desk', 'Standard_F2s_v2', [windows]), /temporary disk.*rebuild/);
  const type = await editing.typeFor(cluster, 'compute', 'standard_f2s_v2', [linux]);
  await assert.rejects(editing.resize(cluster, linux, type, aWatch()), /not stopped/);

  azure.send('POST', `${linux}/powerOff`);
  const { hardwareProfile } = azure.machines()[0].properties;
  azure.faults.changeFailures.push(failure);
  await assert.rejects(editing.resize(cluster, linux, type, aWatch()), /It broke/);
  const [{ properties, power }] = azure.machines();
  assert.deepEqual([properties.hardwareProfile, power], [hardwareProfile, 'deallocated']);
});

test("an update adds a gateway to the subnet in use, and keeps others' subnets", async () => {
  const cluster = await prepared([aPool('login', { publicIp: true })]);
  await launched(cluster, 'login');
  const theirs = `${groupOf(cluster)}/providers/${types.network}/network/subnets/theirs`;
  azure.send('PUT', theirs, { properties: { addressPrefix: '10.0.200.0/24' } });
  const before = azure.resources(types.subnet);
  const template = { ...cluster.template, pools: [...cluster.template.pools, aPool('compute')] };
  const { resolution } = await editing.revise(cluster, template);
  await editing.update({ ...cluster, template, resolution }, aWatch());
  const [nodes, other] = azure.resources(types.subnet);
  const { natGateway, ...rest } = nodes.properties;
  assert.deepEqual(
    [natGateway.id, rest, other],
    [azure.resources(types.gateway)[0].id, before[0].properties, before[1]],
  );
});
