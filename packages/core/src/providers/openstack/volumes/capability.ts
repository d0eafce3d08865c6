import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Volumes, VolumeTraits } from '../../../cloud/volumes.ts';
import type { Volume } from '../../../model/volume.ts';
import { type OpenStackSession, volumeMicroversions } from '../session.ts';
import { attach, detach } from './attachment.ts';
import { backUp, listBackups, removeBackup } from './backups.ts';
import { change } from './change.ts';
import { check } from './check.ts';
import { create, remove } from './lifecycle.ts';
import { listVolumes } from './listing.ts';
import { restore } from './restore.ts';
import { withBindingZones, zoneOf } from './zones.ts';

function traitsAt(version: number): VolumeTraits {
  const labels = ['name', 'description', 'tags', 'owner', 'scratch'] as const;
  return {
    changes: ['sizeGb', 'type', 'readOnly', ...labels],
    online: version >= volumeMicroversions.extendInUse ? ['sizeGb', ...labels] : [...labels],
    backups: version >= volumeMicroversions.backupMetadata ? 'free' : 'none',
    createsFromBackup: version >= volumeMicroversions.fromBackup,
  };
}

/** A cloud without Cinder lists no volumes, and refuses a new one when it is checked. */
export async function openVolumes(session: OpenStackSession): Promise<Volumes> {
  const { attempt } = session;
  const isOffered = await session.offers('volume');
  const traits = traitsAt(isOffered ? await attempt('reach Cinder', session.volumeMicroversion()) : 0);
  const watched = <T>(watch: NetworkWatch, goal: string, work: Promise<T>): Promise<T> => attempt(goal, work, watch);
  const list = async (): Promise<Volume[]> => (isOffered ? withBindingZones(session, await listVolumes(session)) : []);
  return {
    traits,
    list: () => attempt('list the volumes', list()),
    backups: async () => (traits.backups === 'none' ? [] : attempt('list the backups', listBackups(session))),
    check: (desired) => attempt('check the volume', check(session, desired)),
    zoneOf: async (cluster, pool) => (isOffered ? attempt('list the zones', zoneOf(session, cluster, pool)) : null),
    create: (cluster, desired, watch) =>
      watched(watch, `make ${desired.name}`, create(session, cluster, desired, watch)),
    attach: (volume, machineId, device, watch) =>
      watched(watch, `attach ${volume.name}`, attach(session, volume, { machineId, device }, watch)),
    detach: (volume, watch) => watched(watch, `detach ${volume.name}`, detach(session, volume, watch)),
    change: (volume, desired, watch) =>
      watched(watch, `change ${volume.name}`, change(session, volume, desired, watch)),
    backUp: (volume, backup, watch) => watched(watch, `back up ${volume.name}`, backUp(session, volume, backup, watch)),
    restore: (volume, backup, token, watch) =>
      watched(watch, `restore ${volume.name}`, restore(session, volume, { backup, token }, watch)),
    remove: (volume, watch) => watched(watch, `delete ${volume.name}`, remove(session, volume, watch)),
    removeBackup: (backup, watch) => watched(watch, `delete ${backup.name}`, removeBackup(session, backup, watch)),
  };
}
