import { list } from '@azure/arm-compute/api/disks';
import { listAll } from '@azure/arm-compute/api/virtualMachines';
import type { Disk } from '@azure/arm-compute/models/computeDisk';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { readVolumeTags, type VolumeLabels } from '../../../cloud/volume-tags.ts';
import type { Volume } from '../../../model/volume.ts';
import { isSame, keyOf } from '../ids.ts';
import { collect } from '../pages.ts';
import { noZone } from '../placement/zoning.ts';
import type { AzureSession } from '../session.ts';
import { tagKeys, tagOf, tagsIn } from '../tags.ts';
import { type AzureJob, isBusy, until } from '../wait.ts';

export type OwnDisk = Disk & { labels: VolumeLabels };

export function isZoneRedundant(type: string | null | undefined): boolean {
  return /_ZRS$/i.test(type ?? '');
}

/** Every disk of Muster's volumes in this location. One that is being restored has two. */
async function listDisks({ arm, settings }: AzureSession): Promise<OwnDisk[]> {
  const own = (await collect(list(arm))).flatMap((disk) => {
    const labels = readVolumeTags(tagsIn(disk));
    // A copy that someone makes may carry the tags, but it cannot have the name.
    const isOwn = labels && keyOf(disk.name).startsWith(keyOf(diskNameOf(labels.key)));
    return isOwn && isSame(disk.location, settings.location) ? [{ ...disk, labels }] : [];
  });
  return [...new Map(own.map((disk) => [keyOf(disk.id), disk])).values()];
}

export function diskNameOf(key: string): string {
  return `volume-${key}`;
}

/** For each key, the disk that is the volume. A restored one becomes it when the one that it replaces starts to go. */
export function currentDisks(disks: readonly OwnDisk[]): Map<string, OwnDisk> {
  const staying = new Set(disks.filter((disk) => !isGoing(disk)).map(({ name }) => keyOf(name)));
  return new Map(
    disks
      .filter((disk) => !staying.has(keyOf(tagOf(disk, tagKeys.replaces))))
      // The last wins.
      .toSorted((a, b) => Number(isGoing(b)) - Number(isGoing(a)))
      .map((disk) => [disk.labels.key, disk]),
  );
}

function isGoing({ provisioningState }: Disk): boolean {
  return isSame(provisioningState, 'Deleting');
}

/** All of a volume's disks, once no operation on any is under way. */
export function settledDisks(job: AzureJob, { key, name }: Pick<Volume, 'key' | 'name'>): Promise<OwnDisk[]> {
  return until(job, `the work on the volume ${name}`, async () => {
    const disks = (await listDisks(job.session)).filter(({ labels }) => labels.key === key);
    return !disks.some(isBusy) && disks;
  });
}

export async function requireDisk(job: AzureJob, volume: Pick<Volume, 'key' | 'name'>): Promise<OwnDisk> {
  const disk = currentDisks(await settledDisks(job, volume)).get(volume.key);
  if (disk) return disk;
  throw new MusterError('invalid', `No disk has the tags of the volume ${volume.name}. See \`muster volume ls\`.`);
}

/** Waits until the listing, which may lag, shows a volume so. */
export function untilShown(
  job: AzureJob,
  { key, name }: Pick<Volume, 'key' | 'name'>,
  isSo: (volume: Volume) => boolean,
): Promise<Volume> {
  return until(job, `Azure to list the change of ${name}`, async () =>
    (await listVolumes(job.session)).find((volume) => volume.key === key && isSo(volume)),
  );
}

interface LunSlot {
  machineId: string;
  lun: number;
}

export async function listVolumes(session: AzureSession): Promise<Volume[]> {
  const disks = [...currentDisks(await listDisks(session)).values()];
  if (disks.length === 0) return [];
  // Only a VM knows its disks' LUNs.
  const slots = new Map<string, LunSlot>();
  for (const { id, storageProfile } of await collect(listAll(session.arm))) {
    for (const { managedDisk, lun } of storageProfile?.dataDisks ?? [])
      slots.set(keyOf(managedDisk?.id), { machineId: keyOf(id), lun });
  }
  return disks.map((disk) => toVolume(disk, slots.get(keyOf(disk.id))));
}

function toVolume(disk: OwnDisk, slot: LunSlot | undefined): Volume {
  const machineId = keyOf(disk.managedBy) || (slot?.machineId ?? null);
  // A VM lists a disk from the request on, and the disk names the VM once it is there.
  const lun = isSame(slot?.machineId, disk.managedBy) ? slot?.lun : undefined;
  const state = stateOf(disk, machineId === null ? 'available' : lun === undefined ? 'changing' : 'attached');
  const type = disk.sku?.name;
  return {
    ...disk.labels,
    id: keyOf(disk.id),
    state,
    reason: state === 'failed' ? "Azure's latest operation on it failed" : null,
    sizeGb: disk.diskSizeGB ?? 0,
    type: type === undefined ? null : printable(type),
    zone: isZoneRedundant(type) ? null : (disk.zones?.[0] ?? noZone),
    machineId,
    device: lun === undefined ? null : String(lun),
    // The first is azure-vm-utils', for SCSI and NVMe. The second is the Linux agent's and cloud-init's, for SCSI.
    paths: lun === undefined ? [] : [`/dev/disk/azure/data/by-lun/${lun}`, `/dev/disk/azure/scsi1/lun${lun}`],
    readOnly: false,
    createdAt: disk.timeCreated?.getTime() ?? 0,
  };
}

function stateOf(disk: Disk, atRest: Volume['state']): Volume['state'] {
  if (isGoing(disk)) return 'deleting';
  if (isSame(disk.provisioningState, 'Creating')) return 'creating';
  if (isBusy(disk)) return 'changing';
  // A change that fails marks a disk as failed too, but Muster changes no failed volume. So `failed` is kept for
  // a disk that has never been attached.
  const isUnused = atRest === 'available' && disk.lastOwnershipUpdateTime === undefined;
  return isUnused && isSame(disk.provisioningState, 'Failed') ? 'failed' : atRest;
}
