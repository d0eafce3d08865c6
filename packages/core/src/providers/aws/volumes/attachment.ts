import {
  AttachVolumeCommand,
  DetachVolumeCommand,
  ModifyInstanceAttributeCommand,
  type Instance,
} from '@aws-sdk/client-ec2';
import { messageOf, MusterError } from '../../../base/errors.ts';
import { requireDetached } from '../../../cloud/volumes.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Volume } from '../../../model/volume.ts';
import { tolerating } from '../errors.ts';
import { findInstances, findMachines } from '../machines.ts';
import type { AwsSession } from '../session.ts';
import { type AwsJob, until } from '../wait.ts';
import { settledModification } from './change.ts';
import { type EbsVolume, listDisks, requireDisk } from './listing.ts';

// An image may give the letters before these to disks that EC2 does not list.
const devices = 'fghijklmnopqrstuvwxyz'.split('').map((letter) => `/dev/sd${letter}`);

/** To EC2, /dev/sdf and /dev/xvdf are one place. */
const placeOf = (device = ''): string => device.replace(/^(\/dev\/)?(sd|xvd)|\d+$/g, '');

function settledDisk(job: AwsJob, volume: Volume): Promise<EbsVolume> {
  return until(job, `${volume.name} to finish changing`, async () => {
    const disk = await requireDisk(job, volume);
    return disk.volume.state !== 'creating' && disk.volume.state !== 'changing' && disk;
  });
}

export async function attach(job: AwsJob, volume: Volume, machineId: string, device: string | null): Promise<void> {
  const { volume: now } = await settledDisk(job, volume);
  if (now.machineId !== machineId) {
    requireDetached(now);
    // EC2 refuses a volume that is being modified.
    await settledModification(job, now);
    await begin(job, now, await steadyInstance(job, machineId), device);
  }
  const disk = await until(job, `${volume.name} to be attached to ${machineId}`, async () => {
    const found = await requireDisk(job, volume);
    if (found.volume.state !== 'attached') return false;
    if (found.volume.machineId !== machineId) requireDetached(found.volume);
    return found;
  });
  await keepOnTermination(job, disk);
}

function steadyInstance(job: AwsJob, id: string): Promise<Instance> {
  return until(job, `${id} to be running or stopped`, async () => {
    const [instance] = await findInstances(job, [id]);
    const state = instance?.State?.Name;
    if (state === 'terminated' || state === 'shutting-down')
      throw new MusterError('conflict', `${id} has been deleted. Choose another node.`);
    return (state === 'running' || state === 'stopped') && instance;
  });
}

async function begin(job: AwsJob, volume: Volume, instance: Instance, desiredDevice: string | null): Promise<void> {
  const { InstanceId, BlockDeviceMappings = [] } = instance;
  const others = BlockDeviceMappings.filter(({ Ebs }) => Ebs?.VolumeId !== volume.id && Ebs?.Status !== 'detached');
  const taken = new Set(others.map(({ DeviceName }) => placeOf(DeviceName)));
  for (const Device of (desiredDevice === null ? devices : [desiredDevice]).filter(
    (device) => !taken.has(placeOf(device)),
  )) {
    try {
      // A listing may not yet show an earlier attempt.
      await tolerating(
        /^VolumeInUse$/,
        job.ec2.send(new AttachVolumeCommand({ VolumeId: volume.id, InstanceId, Device })),
      );
      return;
    } catch (error) {
      // The SDK's retry is refused when the first reply was lost.
      if ((await requireDisk(job, volume)).volume.machineId === InstanceId) return;
      // An instance's listing may not yet show what was attached a moment ago.
      if (!/Attachment point .* in use/i.test(messageOf(error))) throw error;
    }
  }
  const cause =
    desiredDevice === null
      ? `has no free device from ${devices[0]} to ${devices.at(-1)}`
      : `has a disk at ${desiredDevice} already`;
  throw new MusterError('conflict', `${InstanceId} ${cause}. Choose another with --device.`);
}

export async function detach(job: AwsJob, volume: Volume): Promise<void> {
  const { id: VolumeId, machineId } = (await settledDisk(job, volume)).volume;
  if (machineId === null) return;
  if (machineId !== volume.machineId)
    throw new MusterError(
      'conflict',
      `${volume.name} has been attached to ${machineId} meanwhile, and was left alone.`,
    );
  await until(job, `${machineId} to release ${volume.name}, which it may still have mounted,`, async () => {
    const { volume: now } = await requireDisk(job, volume);
    if (now.machineId !== machineId) return now.state !== 'changing';
    // EC2 refuses while the instance changes its state, and once the volume is on its way off.
    if (now.state !== 'changing') {
      const command = new DetachVolumeCommand({ VolumeId, InstanceId: machineId });
      await tolerating(/^(Incorrect(Instance)?State|InvalidAttachment\.NotFound)$/, job.ec2.send(command));
    }
    return false;
  });
}

/** Before a cluster's machines are deleted, in case someone has set a data volume to go with its instance. */
export async function keepVolumesOf(session: AwsSession, cluster: Cluster, ids: string[]): Promise<void> {
  const toDelete = (await listDisks(session)).filter(
    ({ attachment }) => attachment?.DeleteOnTermination && ids.includes(attachment.InstanceId ?? ''),
  );
  for (const disk of toDelete) {
    const [machine] = await findMachines(session, [disk.volume.machineId ?? '']);
    if (machine?.clusterId === cluster.id) await keepOnTermination(session, disk);
  }
}

async function keepOnTermination({ ec2 }: AwsSession, { attachment, volume }: EbsVolume): Promise<void> {
  if (!attachment?.DeleteOnTermination) return;
  await ec2.send(
    new ModifyInstanceAttributeCommand({
      InstanceId: attachment.InstanceId,
      BlockDeviceMappings: [
        { DeviceName: attachment.Device, Ebs: { VolumeId: volume.id, DeleteOnTermination: false } },
      ],
    }),
  );
}
