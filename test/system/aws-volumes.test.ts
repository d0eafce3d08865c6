import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { VirtualClock } from '../../packages/core/src/base/virtual-clock.ts';
import { openAws } from '../../packages/core/src/providers/aws/provider.ts';
import { stageAws } from '../fakes/aws/stage.ts';
import { aBatch, aPool, aTemplate, aWatch, idsOf } from '../contract/providers/fixtures.ts';

const { aws, planned, prepared } = await stageAws();
const { ec2, faults } = aws;
const watch = aWatch();
const template = aTemplate([aPool('compute', { publicIp: true })]);
const held = async () => (await ec2.describeVolumes()).Volumes!.map(({ VolumeId }) => VolumeId);

async function aVolume(plan = planned) {
  const cluster = { ...(await plan(template)), hasVolumes: true };
  const provider = openAws(cluster.cloud, { home: '', clock: new VirtualClock(Date.now()) });
  const volumes = await provider.volumes!();
  const wish = { name: 'data', sizeGb: 10, type: null, scratch: false, description: 'raw', tags: { team: 'atlas' } };
  const zone = await volumes.zoneOf(cluster, 'compute');
  const make = (key = randomUUID()) => volumes.create(cluster, { ...wish, key, zone, fromBackup: null }, watch);
  const volume = await make();
  const backUp = () => volumes.backUp(volume, { key: randomUUID(), name: 'nightly' }, watch);
  return { cluster, provider, volumes, volume, make, backUp };
}

test('a restore that is cut off at any call leaves the volume listed once, and is finished by the next', async () => {
  const { volumes, volume, backUp } = await aVolume();
  const backup = await backUp();
  const labels = ({ key, name, sizeGb, description, tags }) => ({ key, name, sizeGb, description, tags });
  const ids = new Set([volume.id]);
  for (let skip = 0, isCut = true; isCut; skip++) {
    const [[before], token] = [await volumes.list(), randomUUID()];
    faults.refuse('*', { code: 'ExpiredToken', skip });
    isCut = await volumes.restore(before, backup, token, watch).then(
      () => false,
      () => true,
    );
    faults.clear();
    const midway = await volumes.list();
    assert.deepEqual(midway.map(labels), [labels(volume)], `cut off after ${skip} calls`);
    await volumes.restore(midway[0], backup, token, watch);
    const [{ VolumeId, SnapshotId }, ...others] = (await ec2.describeVolumes()).Volumes!;
    assert.deepEqual([SnapshotId, others, ids.has(VolumeId!)], [backup.id, [], false]);
    assert.ok([before.id, VolumeId].includes(midway[0].id));
    ids.add(VolumeId!);
  }
  assert.ok(ids.size > 8);
});

test('what an abandoned restore leaves goes with the volume, and a copy that someone else made stays', async () => {
  for (const action of ['CreateTags', 'DeleteVolume']) {
    await aws.reset();
    const { volumes, volume, backUp } = await aVolume();
    const [{ Tags }] = (await ec2.describeVolumes()).Volumes!;
    const copy = await ec2.createVolume({
      AvailabilityZone: volume.zone!,
      Size: 10,
      TagSpecifications: [{ ResourceType: 'volume', Tags }],
    });
    const backup = await backUp();
    faults.refuse(action, { code: 'ExpiredToken' });
    await assert.rejects(volumes.restore(volume, backup, 'first', watch), /ExpiredToken/);
    faults.clear();
    const [[now, ...more], all] = [await volumes.list(), await held()];
    assert.deepEqual([more, all.length, now.id === volume.id], [[], 3, action === 'CreateTags']);
    await volumes.remove(now, watch);
    await volumes.remove(now, watch);
    assert.deepEqual(await held(), [copy.VolumeId]);
  }
});

test('a lost reply makes no second volume, backup or change', async () => {
  for (const action of ['CreateVolume', 'CreateSnapshot', 'ModifyVolume']) faults.lose(action, { times: 1 });
  const { volumes, volume, backUp } = await aVolume();
  const backup = await backUp();
  await volumes.change(volume, { sizeGb: 20, type: 'gp2' }, watch);
  assert.deepEqual(
    (await volumes.list()).map(({ sizeGb, type }) => [sizeGb, type]),
    [[20, 'gp2']],
  );
  assert.deepEqual(await aws.leftovers(), [volume.id, backup.id]);
});

test('a change ends at optimizing, and says why the next cannot be made', async () => {
  const { volumes, volume } = await aVolume();
  const grow = (sizeGb: number) => volumes.change(volume, { sizeGb }, watch);
  faults.volumesKeepOptimizing = true;
  await grow(11);
  await grow(11);
  await assert.rejects(grow(12), /finish optimizing data/);
  faults.clear();
  faults.volumeChangeFailure = 'No room';
  await assert.rejects(grow(12), /failed to change data \(No room\)/);
  faults.clear();
  await grow(12);
  await grow(13);
  await assert.rejects(grow(14), { kind: 'quota', message: /four times in 24 hours/ });
  assert.equal((await volumes.list())[0].sizeGb, 13);
});

test('volumes and backups outlive a node that was set to take them along, and the network', async () => {
  const { cluster, provider, volumes, volume, make, backUp } = await aVolume(prepared);
  const [InstanceId] = idsOf(await provider.launch(cluster, aBatch(cluster, 'compute', [1])));
  const second = await make();
  await volumes.attach(volume, InstanceId, '/dev/xvdf', watch);
  await assert.rejects(volumes.attach(second, InstanceId, '/dev/sdf', watch), /has a disk at \/dev\/sdf/);
  faults.lose('AttachVolume', { times: 1 });
  await volumes.attach(second, InstanceId, null, watch);
  const link = ({ id }) => `/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_vol${id.slice(4)}`;
  assert.deepEqual((await volumes.list()).map(({ device, paths }) => `${device} ${paths.join()}`).toSorted(), [
    `/dev/sdg ${link(second)}`,
    `/dev/xvdf ${link(volume)}`,
  ]);
  const backup = await backUp();
  const Ebs = { VolumeId: volume.id, DeleteOnTermination: true };
  await ec2.modifyInstanceAttribute({ InstanceId, BlockDeviceMappings: [{ DeviceName: '/dev/xvdf', Ebs }] });
  idsOf(await provider.remove(cluster, [InstanceId]));
  await provider.tearDown(cluster, watch);
  assert.deepEqual(await aws.leftovers(), [volume.id, second.id, backup.id]);
});

test('what EBS would refuse is refused beforehand', async () => {
  const { volumes, volume } = await aVolume();
  for (const [wish, cause] of [
    [{ type: 'io2' }, /Choose from: gp3, gp2, standard, st1, sc1/],
    [{ type: 'st1' }, /125 to 16384 GB, not 10/],
    [{ sizeGb: 70_000 }, /1 to 65536 GB/],
    [{ device: '/dev/sda1' }, /not a device/],
    [{ tags: { Name: 'mine' } }, /The tag Name cannot be set/],
    [{ description: 'x'.repeat(257) }, /at most 256/],
  ] as const)
    await assert.rejects(volumes.check(wish, volume), { kind: 'invalid', message: cause });
});
