import { rmSync } from 'node:fs';
import type { NewVolume } from '../../../cloud/volumes.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { withTagEdits } from '../../../model/tags.ts';
import type { VolumeChange } from '../../../model/volume-steps.ts';
import type { LocalHost } from '../host.ts';
import { createDisk, gigabyte, growDisk } from '../qemu/disks.ts';
import { monitor } from '../qemu/monitor.ts';
import type { LocalVolume } from '../records.ts';
import { detach, requireFree } from './attachment.ts';
import { writeFromBackup } from './backups.ts';
import { qemuIdOf } from './devices.ts';
import { holderOf } from './listing.ts';

export async function create(
  host: LocalHost,
  cluster: Cluster,
  wanted: NewVolume,
  signal: AbortSignal,
): Promise<LocalVolume> {
  const { key, name, sizeGb, scratch, description, tags, fromBackup } = wanted;
  const earlier = await host.volumes.get(key);
  if (earlier) return earlier;
  if (fromBackup) await writeFromBackup(host, wanted, fromBackup, signal);
  else await host.writeDisk('volumes', key, (file) => createDisk(file, sizeGb));
  const volume = {
    id: `vol-${key.slice(0, 8)}`,
    key,
    name,
    clusterId: cluster.id,
    clusterName: cluster.name,
    sizeGb,
    readOnly: false,
    scratch,
    description,
    tags,
    attachment: null,
    createdAt: Date.now(),
  };
  await host.volumes.put(key, volume);
  return volume;
}

/** The caller holds the cloud's lock. */
export async function change(host: LocalHost, stored: LocalVolume, edits: VolumeChange): Promise<void> {
  const holder = await holderOf(host, stored);
  const volume = holder ? stored : await detach(host, stored);
  const { name = volume.name, description = volume.description, scratch = volume.scratch } = edits;
  const { sizeGb = volume.sizeGb, readOnly = volume.readOnly, tags = {}, owner } = edits;
  if (readOnly !== volume.readOnly) await requireFree(host, volume);
  if (sizeGb > volume.sizeGb) {
    const request = { 'node-name': qemuIdOf(volume), size: sizeGb * gigabyte };
    const live = holder ? await monitor(host, holder, 'block_resize', request) : undefined;
    if (live === undefined) await growDisk(host.diskOf('volumes', volume.key), sizeGb);
  }
  await host.volumes.put(volume.key, {
    ...volume,
    ...(owner && { clusterId: owner.id, clusterName: owner.name }),
    name,
    description,
    scratch,
    readOnly,
    sizeGb: Math.max(sizeGb, volume.sizeGb),
    tags: withTagEdits(volume.tags, tags),
  });
}

/** The caller holds the cloud's lock. */
export async function remove(host: LocalHost, key: string): Promise<void> {
  const volume = await host.volumes.get(key);
  if (!volume) return;
  await requireFree(host, volume);
  await host.volumes.delete(key);
  rmSync(host.diskOf('volumes', key), { force: true });
}
