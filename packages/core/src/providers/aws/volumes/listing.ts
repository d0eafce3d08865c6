import { paginateDescribeVolumes, type Volume as Described, type VolumeAttachment } from '@aws-sdk/client-ec2';
import { MusterError } from '../../../base/errors.ts';
import { readVolumeTags, volumeTagKeys } from '../../../cloud/volume-tags.ts';
import type { Volume } from '../../../model/volume.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';
import { fromTagList, tagOf, usersTags } from '../tags.ts';

/** During a restore two EBS volumes carry one key. These tags tell which of them is the volume. */
export const restoreTagKeys = {
  /** How many restores it has been through, or `standby` until it is swapped in. */
  generation: 'muster:generation',
  /** The id of the one whose place it takes. */
  replaces: 'muster:replaces',
  token: 'muster:restore',
} as const;
export const standby = 'standby';

export interface EbsVolume {
  volume: Volume;
  described: Described;
  attachment: VolumeAttachment | undefined;
  /** Below zero on standby. */
  generation: number;
}

/** All that carry a key or, without one, any. Among those of one key, the one that counts is first. */
export async function listDisks({ ec2: client }: AwsSession, key?: string): Promise<EbsVolume[]> {
  const Filters = [
    key === undefined
      ? { Name: 'tag-key', Values: [volumeTagKeys.key] }
      : { Name: `tag:${volumeTagKeys.key}`, Values: [key] },
  ];
  const disks = await collect(paginateDescribeVolumes({ client, pageSize: 500 }, { Filters }), (page) =>
    page.Volumes?.flatMap(toDisk),
  );
  // A copy that another tool made, with the tags, is newer than its original.
  return disks.toSorted((a, b) => b.generation - a.generation || a.volume.createdAt - b.volume.createdAt);
}

export async function listVolumes(session: AwsSession): Promise<Volume[]> {
  const disks = await listDisks(session);
  return [...new Map(disks.toReversed().map(({ volume }) => [volume.key, volume])).values()];
}

/** How a volume stands now. Only what carries its key is ever found, and so changed. */
export async function requireDisk(
  session: AwsSession,
  { key, name }: Pick<Volume, 'key' | 'name'>,
): Promise<EbsVolume> {
  const [disk] = await listDisks(session, key);
  if (disk) return disk;
  throw new MusterError(
    'conflict',
    `AWS lists no volume with the tags of ${name}, so nothing was changed. See \`muster volume ls\`.`,
  );
}

function toDisk(described: Described): EbsVolume[] {
  const { VolumeId: id, Tags, State } = described;
  const labels = readVolumeTags(fromTagList(Tags));
  // EC2 goes on listing a deleted volume for some minutes, but it cannot come back and is not billed.
  if (!labels || id === undefined || State === 'deleting' || State === 'deleted') return [];
  const attachment = described.Attachments?.find((other) => other.State !== 'detached');
  const volume: Volume = {
    ...labels,
    tags: usersTags(Tags),
    id,
    state: stateOf(described, attachment),
    reason: State === 'error' ? 'EBS reports that its underlying hardware has failed' : null,
    sizeGb: described.Size ?? 0,
    type: described.VolumeType ?? null,
    zone: described.AvailabilityZone ?? null,
    machineId: attachment?.InstanceId ?? null,
    device: attachment?.Device ?? null,
    // NVMe disks are numbered as they answer, whatever device was asked for. The serial number is the volume's id.
    paths: attachment ? [`/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_${id.replace('-', '')}`] : [],
    readOnly: false,
    createdAt: described.CreateTime?.getTime() ?? 0,
  };
  const generation = tagOf(Tags, restoreTagKeys.generation);
  return [{ volume, described, attachment, generation: generation === standby ? -1 : Number(generation) || 0 }];
}

function stateOf({ State }: Described, attachment: VolumeAttachment | undefined): Volume['state'] {
  if (State === 'creating') return 'creating';
  if (State === 'error') return 'failed';
  if (attachment) return attachment.State === 'attached' ? 'attached' : 'changing';
  return State === 'available' ? 'available' : 'changing';
}
