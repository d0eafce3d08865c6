import {
  type DescribeFileSystemsRequest,
  type FileSystemDescription,
  type LifeCycleState,
  paginateDescribeFileSystems,
} from '@aws-sdk/client-efs';
import { MusterError } from '../../../base/errors.ts';
import { readVolumeTags } from '../../../cloud/volume-tags.ts';
import type { Volume } from '../../../model/volume.ts';
import { collect } from '../pages.ts';
import { fromTagList, usersTags } from '../tags.ts';
import type { EfsSession } from './client.ts';
import { typeOfMode } from './types.ts';

export interface EfsFilesystem {
  volume: Volume;
  described: FileSystemDescription;
}

const states: Record<Exclude<LifeCycleState, 'deleted'>, Volume['state']> = {
  creating: 'creating',
  available: 'available',
  updating: 'changing',
  deleting: 'deleting',
  error: 'failed',
};

/** Whoever made them. EFS cannot filter by tag. */
export function describeFilesystems(
  { efs: client }: EfsSession,
  request: DescribeFileSystemsRequest,
): Promise<FileSystemDescription[]> {
  return collect(paginateDescribeFileSystems({ client, pageSize: 100 }, request), (page) =>
    page.FileSystems?.filter(({ LifeCycleState }) => LifeCycleState !== 'deleted'),
  );
}

export async function listFilesystems(session: EfsSession): Promise<Volume[]> {
  return (await describeFilesystems(session, {})).flatMap((described) => toVolume(described) ?? []);
}

/** Undefined if it is gone. Only what has the key as its creation token is ever found, and so changed. */
export async function findFilesystem(
  session: EfsSession,
  { key, name }: Pick<Volume, 'key' | 'name'>,
): Promise<EfsFilesystem | undefined> {
  const [described] = await describeFilesystems(session, { CreationToken: key });
  if (!described) return undefined;
  const volume = toVolume(described);
  if (volume) return { volume, described };
  throw new MusterError(
    'conflict',
    `${described.FileSystemId}, which was made as ${name}, no longer has Muster's tags, so nothing was changed. Look at it in the AWS console.`,
  );
}

export async function requireFilesystem(
  session: EfsSession,
  filesystem: Pick<Volume, 'key' | 'name'>,
): Promise<EfsFilesystem> {
  const found = await findFilesystem(session, filesystem);
  if (found && found.volume.state !== 'deleting') return found;
  throw new MusterError(
    'conflict',
    `AWS lists no file system with the tags of ${filesystem.name}, so nothing was changed. See \`muster volume ls\`.`,
  );
}

function toVolume(described: FileSystemDescription): Volume | null {
  const { FileSystemId: id, CreationToken, Tags, LifeCycleState = 'creating', ThroughputMode = 'bursting' } = described;
  const labels = readVolumeTags(fromTagList(Tags));
  // A copy that another tool made with the tags has a token of its own.
  if (!labels || labels.key !== CreationToken || id === undefined || LifeCycleState === 'deleted') return null;
  return {
    ...labels,
    tags: usersTags(Tags),
    id,
    state: states[LifeCycleState],
    reason: LifeCycleState === 'error' ? 'EFS reports that it has failed, and cannot be recovered' : null,
    sizeGb: Math.max(1, Math.ceil((described.SizeInBytes?.Value ?? 0) / 2 ** 30)),
    type: typeOfMode(ThroughputMode),
    zone: null,
    machineId: null,
    device: null,
    paths: [],
    readOnly: false,
    createdAt: described.CreationTime?.getTime() ?? 0,
    shared: { connected: (described.NumberOfMountTargets ?? 0) > 0 },
  };
}
