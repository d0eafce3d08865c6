import { rmSync, statSync } from 'node:fs';
import { MusterError } from '../../../base/errors.ts';
import type { Backup } from '../../../model/volume.ts';
import { lackOfSpace } from '../capacity.ts';
import type { LocalHost } from '../host.ts';
import { isRunning } from '../machines.ts';
import { copyDisk, growDisk } from '../qemu/disks.ts';
import type { LocalBackup, LocalVolume } from '../records.ts';
import { holderOf } from './listing.ts';
import { copyLive } from './live-copy.ts';

/** A backup has a record only once it is whole. */
export function describeBackup(backup: LocalBackup): Backup {
  return { ...backup, state: 'ready' };
}

export async function backUp(
  host: LocalHost,
  volume: LocalVolume,
  { key, name }: Pick<Backup, 'key' | 'name'>,
  signal: AbortSignal,
): Promise<Backup> {
  const earlier = await host.backups.get(key);
  if (earlier) return describeBackup(earlier);
  const { key: volumeKey, name: volumeName, clusterId, clusterName, sizeGb } = volume;
  const id = `snap-${key.slice(0, 8)}`;
  const backup = { id, key, name, volumeKey, volumeName, clusterId, clusterName, sizeGb, createdAt: Date.now() };
  const lack = lackOfSpace(host, statSync(host.diskOf('volumes', volumeKey)).size);
  if (lack) throw new MusterError('quota', lack);
  const holder = await holderOf(host, volume);
  await host.writeDisk('backups', key, async (file) =>
    holder && (await isRunning(host, holder))
      ? copyLive(host, holder, volume, file, signal)
      : copyDisk(host.diskOf('volumes', volumeKey), file, signal),
  );
  await host.backups.put(key, backup);
  return describeBackup(backup);
}

/** Writes a volume's disk from a backup. The former disk stays until the new one is whole. */
export async function writeFromBackup(
  host: LocalHost,
  { key, sizeGb }: Pick<LocalVolume, 'key' | 'sizeGb'>,
  backup: Backup,
  signal: AbortSignal,
): Promise<void> {
  if (!(await host.backups.get(backup.key)))
    throw new MusterError('invalid', `The backup ${backup.name} no longer exists. See \`muster volume ls\`.`);
  await host.writeDisk('volumes', key, async (file) => {
    await copyDisk(host.diskOf('backups', backup.key), file, signal);
    await growDisk(file, sizeGb);
  });
}

export async function removeBackup(host: LocalHost, { key }: Backup): Promise<void> {
  if (!(await host.backups.get(key))) return;
  await host.backups.delete(key);
  rmSync(host.diskOf('backups', key), { force: true });
}
