import type { Disk as ManagedDisk } from '@azure/arm-compute/models/computeDisk';
import { MusterError } from '../../../base/errors.ts';
import type { Disk } from '../../../cloud/disk.ts';
import { checkpointMs, type UploadWatch } from '../../../cloud/imaging.ts';
import type { Boot, Image, NewImage } from '../../../model/image.ts';
import { groupId, isSame } from '../ids.ts';
import type { AzureJob } from '../wait.ts';
import {
  type BootRequirements,
  define,
  deleteDefinition,
  deleteVersion,
  ensureGallery,
  isDefined,
  isPublished,
  publish,
  untilListed,
} from './gallery.ts';
import { locationOf } from './listing.ts';
import { openPageBlob } from './page-blob.ts';
import { blockBytes, sendPages } from './pages.ts';
import { closeDisk, deleteDisk, isOpen, makeDisk, openDisk, settledDisk } from './upload-disk.ts';
import { fixedVhdFooter, footerBytes, mostImageGb, roundedSize } from './vhd.ts';

interface Import {
  image: NewImage;
  disk: Disk;
  boot: Boot;
  watch: UploadWatch;
}

export function checkImport(bytes: number): void {
  if (bytes > mostImageGb * 2 ** 30) {
    throw new MusterError(
      'invalid',
      `The disk has ${Math.ceil(bytes / 2 ** 30)} GB, and an image on Azure at most ${mostImageGb}. Shrink it.`,
    );
  }
}

export async function upload(job: AzureJob, work: Import): Promise<Image> {
  const { image, disk, watch } = work;
  checkImport(disk.bytes);
  await ensureGallery(job, image);
  if (!(await isPublished(job, image))) {
    await fill(job, work);
    const [group, name] = locationOf(image.key).disk;
    const id = `${groupId(job.session.settings.subscription, group)}/providers/Microsoft.Compute/disks/${name}`;
    await publish(job, image, { osDiskImage: { source: { id } } });
  }
  await deleteDisk(job, image);
  watch.progress(disk.bytes, disk.bytes);
  return untilListed(job, image);
}

/** The definition is made after the last page, and so tells a whole disk from one that someone closed halfway. */
async function fill(job: AzureJob, work: Import): Promise<void> {
  const { image, disk, boot, watch } = work;
  const bytes = roundedSize(disk.bytes);
  const needs: BootRequirements = {
    hyperVGeneration: boot.firmware === 'uefi' ? 'V2' : 'V1',
    architecture: boot.architecture === 'arm64' ? 'Arm64' : 'x64',
  };
  const found = await settledDisk(job, image);
  const isUsable =
    isSame(found?.provisioningState, 'Succeeded') && found?.creationData?.uploadSizeBytes === bytes + footerBytes;
  if (isUsable && (await isDefined(job, image))) return isOpen(found) ? closeDisk(job, image) : undefined;

  const reached = isUsable && isOpen(found) ? readCheckpoint(watch.resumeFrom, found) : undefined;
  if (found && reached !== undefined) await send(job, work, found, reached);
  else {
    // Empty blocks are not sent, so nothing would overwrite what an unknown attempt has left.
    await deleteVersion(job, image);
    await deleteDefinition(job, image);
    await deleteDisk(job, image);
    await send(job, work, await makeDisk(job, image, bytes, needs), 0);
  }
  await define(job, image, needs);
  await closeDisk(job, image);
}

/** A checkpoint holds only for the very disk that it was made on. */
function readCheckpoint(state: string | null, { uniqueId }: ManagedDisk): number | undefined {
  const [, id, digits] = /^(\S+) (\d{1,15})$/.exec(state ?? '') ?? [];
  return isSame(id, uniqueId) && Number(digits) % blockBytes === 0 ? Number(digits) : undefined;
}

async function send(
  job: AzureJob,
  { image, disk, watch }: Import,
  { uniqueId }: ManagedDisk,
  from: number,
): Promise<void> {
  const { clock } = job.session;
  const bytes = roundedSize(disk.bytes);
  const write = openPageBlob(await openDisk(job, image), clock);
  // First, so that a disk that is given up is still a VHD, which Azure can close.
  await write({ offset: bytes, data: fixedVhdFooter(bytes, image.key) }, job.signal);
  let notedAt = -Infinity;
  for await (const reached of sendPages(disk, from, write, job.signal)) {
    if (uniqueId !== undefined && clock.now() - notedAt >= checkpointMs) {
      notedAt = clock.now();
      watch.checkpoint(`${uniqueId} ${reached}`);
    }
    watch.progress(Math.min(reached, disk.bytes), disk.bytes);
    job.signal.throwIfAborted();
  }
}
