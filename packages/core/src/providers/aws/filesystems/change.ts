import { TagResourceCommand, UntagResourceCommand, UpdateFileSystemCommand } from '@aws-sdk/client-efs';
import { MusterError } from '../../../base/errors.ts';
import { volumeTagEdits } from '../../../cloud/volume-tags.ts';
import type { TagEdits } from '../../../model/cluster.ts';
import { consoleName } from '../../../model/names.ts';
import { withTagEdits } from '../../../model/tags.ts';
import type { VolumeChange } from '../../../model/volume-steps.ts';
import { remaining, type Volume } from '../../../model/volume.ts';
import { outstanding, requireFitTags, showsAll } from '../retag.ts';
import { mostVolumeTags, tagKeys, toTagList } from '../tags.ts';
import { until } from '../wait.ts';
import type { EfsJob } from './client.ts';
import { modeOf, settled } from './lifecycle.ts';
import { requireFilesystem } from './listing.ts';
import { hasNoSize } from './review.ts';
import { faultOfEfsText, faultsOfEfsTags } from './tags.ts';

export async function change(job: EfsJob, filesystem: Volume, desired: VolumeChange): Promise<void> {
  const { volume: now, described } = await requireFilesystem(job, filesystem);
  const left = remaining(now, desired);
  requirePossible(now, left);
  job.watch.signal.throwIfAborted();
  if (left.type !== undefined) await changeType(job, now, left.type);
  const name = consoleName(desired.owner?.name ?? now.clusterName, desired.name ?? now.name);
  const edits = { ...volumeTagEdits(desired), ...((desired.name ?? desired.owner) && { [tagKeys.name]: name }) };
  await retag(job, now.id, outstanding(described.Tags, edits));
  await until(job, `${filesystem.name} to show its changes`, async () => {
    const found = await requireFilesystem(job, filesystem);
    const hasType = remaining(found.volume, desired).type === undefined && found.volume.state !== 'changing';
    return hasType && showsAll(found.described.Tags, edits);
  });
}

function requirePossible(now: Volume, { sizeGb, readOnly, description = '', tags = {} }: VolumeChange): void {
  const fault =
    (sizeGb === undefined ? null : hasNoSize) ??
    (readOnly ? 'EFS has no read-only switch. Set `read_only` for it in the template.' : null) ??
    faultOfEfsText('The description', description) ??
    faultsOfEfsTags(withTagEdits({}, tags)).at(0);
  if (fault) throw new MusterError('invalid', `${now.name} was not changed. ${fault}`);
  if (Object.keys(tags).length > 0) requireFitTags(withTagEdits(now.tags, tags), mostVolumeTags);
}

async function changeType(job: EfsJob, filesystem: Volume, type: string): Promise<void> {
  const command = new UpdateFileSystemCommand({ FileSystemId: filesystem.id, ThroughputMode: modeOf(type) });
  const hasType = async (): Promise<boolean> =>
    remaining((await settled(job, filesystem)).volume, { type }).type === undefined;
  if (await hasType()) return;
  try {
    await job.efs.send(command);
  } catch (error) {
    // The SDK's retry is refused when the first reply was lost.
    if (!(await hasType())) throw error;
  }
}

/** Removes first, to make room among the 50 that a file system may have. */
async function retag({ efs }: EfsJob, ResourceId: string, edits: TagEdits): Promise<void> {
  const TagKeys = Object.keys(edits).filter((key) => edits[key] === null);
  const Tags = toTagList(withTagEdits({}, edits));
  if (TagKeys.length > 0) await efs.send(new UntagResourceCommand({ ResourceId, TagKeys }));
  if (Tags.length > 0) await efs.send(new TagResourceCommand({ ResourceId, Tags }));
}
