import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { notManaged } from '../../../cloud/ownership.ts';
import { readBackupTags, readVolumeTags } from '../../../cloud/volume-tags.ts';
import type { Backup, Volume } from '../../../model/volume.ts';
import { type ApiSnapshot, type ApiVolume, diskSchema, snapshotSchema } from '../replies.ts';
import type { CloudscaleSession } from '../session.ts';
import { tagPrefix } from '../tags.ts';
import { until, type Watch } from '../wait.ts';

const sharedPrefix = 'muster:';

function respelled<T>(tags: Record<string, T>, from: string, to: string): Record<string, T> {
  return Object.fromEntries(
    Object.entries(tags).map(([key, value]) => [key.startsWith(from) ? to + key.slice(from.length) : key, value]),
  );
}

/** Muster's keys as they are spelled here, where a key has no colon. */
export function localTags<T>(tags: Record<string, T>): Record<string, T> {
  return respelled(tags, sharedPrefix, tagPrefix);
}

/** A disk's serial is its volume's UUID, which older hosts cut to 20 characters. */
function pathsOf(uuid: string): string[] {
  const short = uuid.slice(0, 20);
  const links = [uuid, short].flatMap((serial) => [
    `scsi-0QEMU_QEMU_HARDDISK_${serial}`,
    `scsi-SQEMU_QEMU_HARDDISK_${serial}`,
  ]);
  return [...links, `virtio-${short}`].map((link) => `/dev/disk/by-id/${link}`);
}

/** Null for what is none of Muster's. */
function toVolume(disk: ApiVolume): Volume | null {
  const labels = readVolumeTags(respelled(disk.tags, tagPrefix, sharedPrefix));
  const machineId = disk.servers[0]?.uuid ?? null;
  const resting = machineId === null ? 'available' : 'attached';
  return (
    labels && {
      ...labels,
      id: disk.uuid,
      state: disk.current_operation ? 'changing' : resting,
      reason: typeof disk.current_operation === 'string' ? printable(disk.current_operation) : null,
      sizeGb: disk.size_gb,
      type: disk.type,
      zone: disk.zone.slug,
      machineId,
      device: null,
      paths: machineId === null ? [] : pathsOf(disk.uuid),
      readOnly: false,
      createdAt: disk.created_at,
    }
  );
}

export function toBackup({ uuid, tags, status, size_gb, created_at }: ApiSnapshot): Backup | null {
  const labels = readBackupTags(respelled(tags, tagPrefix, sharedPrefix));
  const state = status === 'available' ? 'ready' : /error|fail/.test(status) ? 'failed' : 'creating';
  return labels && { ...labels, id: uuid, state, sizeGb: size_gb, createdAt: created_at };
}

export async function listVolumes(session: CloudscaleSession): Promise<Volume[]> {
  return (await session.list('volumes', diskSchema)).flatMap((disk) => toVolume(disk) ?? []);
}

export async function listBackups(session: CloudscaleSession): Promise<Backup[]> {
  const snapshots = await session.list('volume-snapshots', snapshotSchema);
  return snapshots.flatMap((snapshot) => (snapshot.status !== 'deleting' && toBackup(snapshot)) || []);
}

/** As the cloud has it once it has no operation running on it, with all its tags. Null if it is gone. */
export function settledOrGone(
  session: CloudscaleSession,
  known: Volume,
  watch: Watch,
): Promise<{ now: Volume; disk: ApiVolume } | null> {
  return until(session, watch, `the volume ${known.name}, last seen as changing,`, async () => {
    const disk = await session.get(`volumes/${known.id}`, diskSchema);
    if (!disk) return null;
    const now = toVolume(disk);
    if (now?.key !== known.key) throw notManaged(`The volume ${known.id}`);
    return now.state !== 'changing' && { now, disk };
  });
}

export async function settledVolume(
  session: CloudscaleSession,
  known: Volume,
  watch: Watch,
): Promise<{ now: Volume; disk: ApiVolume }> {
  const found = await settledOrGone(session, known, watch);
  if (found) return found;
  throw new MusterError('invalid', `The volume ${known.name} has been deleted. See \`muster volume ls\`.`);
}

/** Waits until the listing shows it unchanging, and as `test` wants it. */
export function listedAs(
  session: CloudscaleSession,
  { key, name }: Pick<Volume, 'key' | 'name'>,
  watch: Watch,
  test: (volume: Volume) => boolean,
): Promise<Volume> {
  return until(session, watch, `the change to the volume ${name}`, async () =>
    (await listVolumes(session)).find((volume) => volume.key === key && volume.state !== 'changing' && test(volume)),
  );
}
