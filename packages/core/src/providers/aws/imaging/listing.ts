import {
  paginateDescribeImages,
  paginateDescribeSnapshots,
  type Filter,
  type Image as Ami,
  type Snapshot,
} from '@aws-sdk/client-ec2';
import { imageTagKeys, readImageTags } from '../../../cloud/image-tags.ts';
import type { Image, NewImage } from '../../../model/image.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';
import { fromTagList } from '../tags.ts';

export function withKey(key?: string): Filter {
  return key === undefined
    ? { Name: 'tag-key', Values: [imageTagKeys.key] }
    : { Name: `tag:${imageTagKeys.key}`, Values: [key] };
}

export function amiName({ name, key }: NewImage): string {
  return `muster-${name}-${key}`;
}

/** Someone's copy of an AMI may have its tags, but within a region it cannot have its name. */
function isCopy({ Name = '', Tags, SourceImageRegion }: Ami, region: string): boolean {
  const key = fromTagList(Tags)[imageTagKeys.key];
  if (key === undefined) return false;
  return (SourceImageRegion ?? region) !== region || !(Name.startsWith('muster-') && Name.endsWith(key));
}

/** The account's own, oldest first. */
export async function listAmis({ ec2: client, settings }: AwsSession, filter: Filter): Promise<Ami[]> {
  const request = { Owners: ['self'], Filters: [filter], IncludeDisabled: true };
  const amis = await collect(paginateDescribeImages({ client, pageSize: 1000 }, request), (page) => page.Images);
  return amis
    .filter((ami) => !isCopy(ami, settings.region))
    .toSorted((a, b) => (a.CreationDate ?? '').localeCompare(b.CreationDate ?? ''));
}

/** A copy is known only by its description, which EC2 starts with `[Copied` or `Copied for` unless it is given another. */
export async function listSnapshots({ ec2: client }: AwsSession, filter: Filter): Promise<Snapshot[]> {
  const request = { OwnerIds: ['self'], Filters: [filter] };
  const all = await collect(paginateDescribeSnapshots({ client, pageSize: 1000 }, request), (page) => page.Snapshots);
  return all.filter(({ Description = '' }) => !/^\[?Copied /.test(Description));
}

export async function listImages(session: AwsSession): Promise<Image[]> {
  const [amis, snapshots] = await Promise.all([listAmis(session, withKey()), listSnapshots(session, withKey())]);
  // The last entry for each key wins, and that is its oldest AMI if it has one.
  const images = [...snapshots.map(fromSnapshot), ...amis.toReversed().map(fromAmi)].filter((image) => image !== null);
  return [...new Map(images.map((image) => [image.key, image])).values()];
}

export function fromAmi(ami: Ami): Image | null {
  const { ImageId: id, Tags, State, CreationDate = '' } = ami;
  const labels = readImageTags(fromTagList(Tags));
  if (!labels || id === undefined) return null;
  const state =
    State === 'available' ? 'ready' : State === 'pending' || State === 'transient' ? 'unfinished' : 'failed';
  return { ...labels, id, state, sizeGb: rootSizeOf(ami) ?? null, createdAt: Date.parse(CreationDate) || 0 };
}

export function rootSizeOf({ BlockDeviceMappings = [], RootDeviceName }: Ami): number | undefined {
  return BlockDeviceMappings.find(({ DeviceName }) => DeviceName === RootDeviceName)?.Ebs?.VolumeSize;
}

function fromSnapshot({ SnapshotId: id, Tags, State, VolumeSize, StartTime }: Snapshot): Image | null {
  const labels = readImageTags(fromTagList(Tags));
  if (!labels || id === undefined) return null;
  const state = State === 'error' ? 'failed' : 'unfinished';
  return { ...labels, id, state, sizeGb: VolumeSize ?? null, createdAt: StartTime?.getTime() ?? 0 };
}
