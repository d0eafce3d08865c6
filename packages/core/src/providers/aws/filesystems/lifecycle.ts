import { CreateFileSystemCommand, DeleteFileSystemCommand, type ThroughputMode } from '@aws-sdk/client-efs';
import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import type { NewFilesystem } from '../../../cloud/filesystems.ts';
import { volumeTags } from '../../../cloud/volume-tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { consoleName } from '../../../model/names.ts';
import type { Volume } from '../../../model/volume.ts';
import { tolerating } from '../errors.ts';
import { tagKeys, toTagList } from '../tags.ts';
import { until } from '../wait.ts';
import type { EfsJob } from './client.ts';
import { type EfsFilesystem, findFilesystem } from './listing.ts';
import { describeTarget, listTargets } from './mount-targets.ts';
import { unknownType } from './review.ts';
import { defaultEfsType, efsTypes } from './types.ts';

function modeOf(type: string): ThroughputMode {
  const mode = efsTypes.get(type);
  if (mode) return mode;
  throw new MusterError('invalid', unknownType(type));
}

export async function create(job: EfsJob, cluster: Cluster, desired: NewFilesystem): Promise<Volume> {
  if (!(await findFilesystem(job, desired))) await begin(job, cluster, desired);
  const { volume } = await settled(job, desired);
  if (volume.state === 'available') return volume;
  throw new MusterError(
    'conflict',
    `${volume.name} (${volume.id}) is ${volume.state === 'failed' ? 'broken, and EFS cannot recover it' : 'being deleted'}. Look at it in the AWS console.`,
  );
}

async function begin(job: EfsJob, cluster: Cluster, { key, name, type }: NewFilesystem): Promise<void> {
  const owner = { clusterId: cluster.id, clusterName: cluster.name };
  const command = new CreateFileSystemCommand({
    CreationToken: key,
    Encrypted: true,
    PerformanceMode: 'generalPurpose',
    ThroughputMode: modeOf(type ?? defaultEfsType),
    // AWS Backup's copies would be billed, and would outlast the file system unseen.
    Backup: false,
    Tags: toTagList({
      ...job.settings.tags,
      ...volumeTags({ key, name, ...owner, scratch: false, description: '', tags: {} }),
      [tagKeys.name]: consoleName(cluster.name, name),
    }),
  });
  job.watch.signal.throwIfAborted();
  // EFS answers a repeated token with an error, as it does the SDK's retry after a lost reply.
  await tolerating(/^FileSystemAlreadyExists$/, job.efs.send(command));
}

/** Waits until EFS lists it, and is neither making nor changing it. */
export function settled(job: EfsJob, filesystem: Pick<Volume, 'key' | 'name'>): Promise<EfsFilesystem> {
  return until(job, `the file system ${filesystem.name} to be available`, async () => {
    const found = await findFilesystem(job, filesystem);
    return found?.volume.state !== 'creating' && found?.volume.state !== 'changing' && found;
  });
}

export async function remove(job: EfsJob, filesystem: Volume): Promise<void> {
  const { volume } = (await findFilesystem(job, filesystem)) ?? {};
  if (volume?.id !== filesystem.id) return;
  if (volume.state !== 'deleting') {
    const targets = await listTargets(job, volume);
    if (targets.length > 0)
      throw new MusterError(
        'conflict',
        `${volume.name} was not deleted, as machines may be using it through ${listed(targets.map(describeTarget))}. ` +
          "Take it out of its cluster's template, or delete the mount targets that are not Muster's in the AWS console.",
      );
    await settled(job, volume);
    job.watch.signal.throwIfAborted();
    await tolerating(/^FileSystemNotFound$/, job.efs.send(new DeleteFileSystemCommand({ FileSystemId: volume.id })));
  }
  await until(job, `${volume.id} to be deleted`, async () => (await findFilesystem(job, volume)) === undefined);
}
