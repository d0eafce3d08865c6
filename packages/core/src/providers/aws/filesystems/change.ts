import { TagResourceCommand, UntagResourceCommand } from '@aws-sdk/client-efs';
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
import { requireFilesystem } from './listing.ts';
import { hasNoSize } from './review.ts';
import { checkLabels } from './tags.ts';

export async function change(job: EfsJob, filesystem: Volume, desired: VolumeChange): Promise<void> {
  const { volume: now, described } = await requireFilesystem(job, filesystem);
  requirePossible(now, remaining(now, desired));
  job.watch.signal.throwIfAborted();
  const name = consoleName(desired.owner?.name ?? now.clusterName, desired.name ?? now.name);
  const edits = { ...volumeTagEdits(desired), ...((desired.name ?? desired.owner) && { [tagKeys.name]: name }) };
  await retag(job, now.id, outstanding(described.Tags, edits));
  await until(job, `${filesystem.name} to show its changes`, async () =>
    showsAll((await requireFilesystem(job, filesystem)).described.Tags, edits),
  );
}

function requirePossible(now: Volume, { sizeGb, type, readOnly, description, tags = {} }: VolumeChange): void {
  const fault =
    (sizeGb === undefined ? null : hasNoSize) ??
    (type === undefined ? null : 'Its type is its throughput mode, which the EFS console can change.') ??
    (readOnly ? 'EFS has no read-only switch. Set `read_only` for it in the template.' : null);
  if (fault) throw new MusterError('invalid', `${now.name} was not changed. ${fault}`);
  checkLabels({ description, tags: withTagEdits({}, tags) });
  if (Object.keys(tags).length > 0) requireFitTags(withTagEdits(now.tags, tags), mostVolumeTags);
}

/** Removes first, to make room among the 50 that a file system may have. */
async function retag({ efs }: EfsJob, ResourceId: string, edits: TagEdits): Promise<void> {
  const TagKeys = Object.keys(edits).filter((key) => edits[key] === null);
  const Tags = toTagList(withTagEdits({}, edits));
  if (TagKeys.length > 0) await efs.send(new UntagResourceCommand({ ResourceId, TagKeys }));
  if (Tags.length > 0) await efs.send(new TagResourceCommand({ ResourceId, Tags }));
}
