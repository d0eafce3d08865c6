import {
  ModifyVolumeCommand,
  paginateDescribeVolumesModifications,
  VolumeType,
  type VolumeModification,
} from '@aws-sdk/client-ec2';
import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { volumeTagEdits } from '../../../cloud/volume-tags.ts';
import { consoleName } from '../../../model/names.ts';
import type { VolumeChange } from '../../../model/volume-steps.ts';
import { remaining, type Volume } from '../../../model/volume.ts';
import { awsCodeOf } from '../errors.ts';
import { collect } from '../pages.ts';
import { outstanding, retag, showsAll } from '../retag.ts';
import { tagKeys } from '../tags.ts';
import { type AwsJob, until } from '../wait.ts';
import { requireDisk } from './listing.ts';

export async function change(job: AwsJob, volume: Volume, desired: VolumeChange): Promise<void> {
  const { volume: now, described } = await requireDisk(job, volume);
  if (desired.sizeGb !== undefined || desired.type !== undefined) await modify(job, now, remaining(now, desired));
  const name = consoleName(desired.owner?.name ?? now.clusterName, desired.name ?? now.name);
  const edits = { ...volumeTagEdits(desired), ...((desired.name ?? desired.owner) && { [tagKeys.name]: name }) };
  await retag(job, now.id, outstanding(described.Tags, edits));
  await until(job, `${volume.name} to show its changes`, async () => {
    const disk = await requireDisk(job, volume);
    const { sizeGb, type } = remaining(disk.volume, desired);
    return sizeGb === undefined && type === undefined && showsAll(disk.described.Tags, edits);
  });
}

async function lastModification({ ec2: client }: AwsJob, { id }: Volume): Promise<VolumeModification> {
  // Asked for by id, one that was never modified would fail the call.
  const Filters = [{ Name: 'volume-id', Values: [id] }];
  const all = await collect(
    paginateDescribeVolumesModifications({ client }, { Filters }),
    (page) => page.VolumesModifications,
  );
  return all.toSorted((a, b) => startOf(b) - startOf(a))[0] ?? {};
}

const startOf = ({ StartTime }: VolumeModification = {}): number => StartTime?.getTime() ?? 0;

/** From `optimizing` on, which can last for hours, the volume has its new size and is in full use. Empty if there was none. */
export function settledModification(
  job: AwsJob,
  volume: Volume,
  isFresh = (_: VolumeModification) => true,
): Promise<VolumeModification> {
  const look = async (): Promise<VolumeModification | false> => {
    const last = await lastModification(job, volume);
    return last.ModificationState !== 'modifying' && isFresh(last) && last;
  };
  return until(job, `EBS to change ${volume.name}`, look, 60);
}

async function modify(job: AwsJob, volume: Volume, { sizeGb, type }: VolumeChange): Promise<void> {
  const isOurs = ({ ModificationState, TargetSize = 0, TargetVolumeType }: VolumeModification): boolean =>
    ModificationState !== 'failed' && TargetSize >= (sizeGb ?? 0) && TargetVolumeType === (type ?? TargetVolumeType);
  const before = await settledModification(job, volume);
  if ((sizeGb ?? type) === undefined || isOurs(before)) return;
  if (before.ModificationState === 'optimizing') {
    const awaited = `EBS to finish optimizing ${volume.name} after its last change, which can take hours,`;
    await until(job, awaited, async () => (await lastModification(job, volume)).ModificationState !== 'optimizing');
  }
  const request = { VolumeId: volume.id, Size: sizeGb, VolumeType: z.enum(VolumeType).optional().parse(type) };
  try {
    await job.ec2.send(new ModifyVolumeCommand(request));
  } catch (error) {
    // The SDK's retry is refused when the first reply was lost.
    if (awsCodeOf(error) === undefined || !isOurs(await lastModification(job, volume))) throw error;
  }
  const ending = await settledModification(job, volume, (last) => startOf(last) > startOf(before) || isOurs(last));
  if (isOurs(ending)) return;
  throw new MusterError(
    'conflict',
    `EBS failed to change ${volume.name} (${printable(ending.StatusMessage ?? 'it gives no reason')}). Try again later.`,
  );
}
