import { $delete, createOrUpdate, update } from '@azure/arm-compute/api/disks';
import type { Disk } from '@azure/arm-compute/models/computeDisk';
import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { volumeTagEdits, volumeTags } from '../../../cloud/volume-tags.ts';
import type { NewVolume } from '../../../cloud/volumes.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { VolumeChange } from '../../../model/volume-steps.ts';
import { remaining, type Backup, type Volume } from '../../../model/volume.ts';
import { isSame, keyOf, placeOf } from '../ids.ts';
import { digest } from '../names.ts';
import { complete, deleteWithRetries } from '../operations.ts';
import { noZone } from '../placement/zoning.ts';
import { retag } from '../retag.ts';
import { tagKeys, withCloudTags } from '../tags.ts';
import { type AzureJob, until } from '../wait.ts';
import { volumeTypeOf } from './check.ts';
import type { VolumeGroups } from './groups.ts';
import {
  currentDisks,
  diskNameOf,
  isZoneRedundant,
  requireDisk,
  settledDisks,
  untilShown,
  type OwnDisk,
} from './listing.ts';

function put(
  { session, signal }: AzureJob,
  group: string,
  name: string,
  disk: Omit<Disk, 'location'>,
): Promise<unknown> {
  const body = { ...disk, location: session.settings.location, tags: withCloudTags(session.settings, disk.tags) };
  return complete(session, (options) => createOrUpdate(session.arm, group, name, body, options), signal);
}

function erase({ session, signal }: AzureJob, { id }: Disk): Promise<void> {
  return deleteWithRetries(session, (options) => $delete(session.arm, ...placeOf(id), options), signal);
}

function sourceOf(backup: Backup | null): Disk['creationData'] {
  return backup ? { createOption: 'Copy', sourceResourceId: backup.id } : { createOption: 'Empty' };
}

function isProvisioned({ provisioningState }: Disk): boolean {
  return isSame(provisioningState, 'Succeeded');
}

function requireDetached({ labels, managedBy }: OwnDisk): void {
  if (managedBy)
    throw new MusterError('conflict', `${labels.name} is attached to ${keyOf(managedBy)}. Detach it first.`);
}

export async function create(
  job: AzureJob,
  groups: VolumeGroups,
  cluster: Cluster,
  desired: NewVolume,
): Promise<Volume> {
  const { key, name, zone, sizeGb, fromBackup } = desired;
  const type = volumeTypeOf(desired.type);
  const shown = (): Promise<Volume> =>
    untilShown(job, desired, ({ state }) => state !== 'creating' && state !== 'changing');
  const make = async (group: string): Promise<Volume> => {
    await put(job, group, diskNameOf(key), {
      tags: volumeTags({ ...desired, clusterId: cluster.id, clusterName: cluster.name }),
      sku: { name: type },
      zones: zone === null || zone === noZone || isZoneRedundant(type) ? undefined : [zone],
      diskSizeGB: sizeGb,
      creationData: sourceOf(fromBackup),
    });
    // Until it is listed, its group would pass for empty.
    return shown();
  };
  const exists = (await settledDisks(job, desired)).length > 0;
  const volume = await (exists ? shown() : groups.filling(job, cluster, make));
  if (volume.state !== 'failed') return volume;
  throw new MusterError(
    'conflict',
    `Azure failed to make ${name}. Delete it with \`muster volume rm\`, then try again.`,
  );
}

export async function change(job: AzureJob, volume: Volume, desired: VolumeChange): Promise<void> {
  const { session, signal } = job;
  const disk = await requireDisk(job, volume);
  const type = desired.type === undefined ? undefined : volumeTypeOf(desired.type);
  const patch = {
    ...(desired.sizeGb !== undefined && desired.sizeGb > (disk.diskSizeGB ?? 0) && { diskSizeGB: desired.sizeGb }),
    ...(type !== undefined && !isSame(type, disk.sku?.name) && { sku: { name: type } }),
  };
  if (Object.keys(patch).length > 0)
    await complete(session, (options) => update(session.arm, ...placeOf(disk.id), patch, options), signal);
  await retag(session, disk, volumeTagEdits(desired), signal);
  // Azure keeps the case that a tag's name first had.
  const folded = <T>(tags: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(tags).map(([key, value]) => [keyOf(key), value]));
  await untilShown(job, volume, (now) => {
    const left = remaining({ ...now, tags: folded(now.tags) }, { ...desired, tags: folded(desired.tags) });
    return Object.keys(left).length === 0;
  });
}

/**
 * Azure cannot put a snapshot back into a disk, so a new one is made, with a tag that names the old. It stays out of the
 * listing until the old one is being deleted, so that one call makes the swap.
 */
export async function restore(job: AzureJob, volume: Volume, backup: Backup, token: string): Promise<void> {
  const name = `${diskNameOf(volume.key)}-${digest(token, 8)}`;
  const old = await requireDisk(job, volume);
  if (isSame(old.name, name)) return;
  requireDetached(old);
  const desired = {
    tags: { ...volumeTags(old.labels), [tagKeys.replaces]: old.name ?? '' },
    sku: { name: old.sku?.name },
    zones: old.zones,
    diskSizeGB: old.diskSizeGB,
    creationData: sourceOf(backup),
  };
  const labels = { ...old.labels, tags: withCloudTags(job.session.settings, old.labels.tags) };
  // An earlier attempt's disk is of no use if the volume has changed since.
  const fits = (disk: OwnDisk): boolean =>
    isSame(disk.name, name) &&
    isProvisioned(disk) &&
    isDeepStrictEqual([disk.labels, disk.sku?.name, disk.diskSizeGB], [labels, old.sku?.name, old.diskSizeGB]);
  const replacements = async (): Promise<OwnDisk[]> =>
    (await settledDisks(job, volume)).filter(({ id }) => !isSame(id, old.id));
  const eraseUnfit = async (): Promise<void> => {
    for (const disk of await replacements()) if (!fits(disk)) await erase(job, disk);
  };

  await eraseUnfit();
  try {
    if (!(await replacements()).some(fits)) await put(job, placeOf(old.id)[0], name, desired);
  } catch (error) {
    await eraseUnfit().catch(() => undefined);
    throw error;
  }
  await until(job, `Azure to list the restored ${volume.name}`, async () => (await replacements()).some(fits));
  await erase(job, old);
  await untilShown(job, volume, ({ id }) => !isSame(id, old.id));
}

export async function remove(job: AzureJob, groups: VolumeGroups, volume: Volume): Promise<void> {
  const disks = await settledDisks(job, volume);
  const current = currentDisks(disks).get(volume.key);
  if (current) {
    requireDetached(current);
    // What an unfinished restore has left goes first, or it would take the volume's place.
    for (const disk of [...disks.filter((other) => other !== current), current]) await erase(job, disk);
    await until(job, `the deletion of ${volume.name}`, async () => (await settledDisks(job, volume)).length === 0);
  }
  await groups.tidy(job, placeOf(current?.id ?? volume.id)[0]);
}
