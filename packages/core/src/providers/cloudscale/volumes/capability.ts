import type { Volumes, VolumeTraits } from '../../../cloud/volumes.ts';
import { detailsOf } from '../details.ts';
import type { CloudscaleSession } from '../session.ts';
import { backUp, removeBackup, removeWithBackups, restore } from './backups.ts';
import { check } from './check.ts';
import { attach, change, create, detach } from './lifecycle.ts';
import { listBackups, listVolumes } from './listing.ts';

const changes: VolumeTraits['changes'] = ['sizeGb', 'name', 'description', 'tags', 'owner', 'scratch'];

export function openVolumes(session: CloudscaleSession): Volumes {
  const { attempt } = session;
  return {
    traits: { changes, online: changes, backups: 'bound', createsFromBackup: true, restoresNewestOnly: true },
    list: () => attempt('list the volumes', listVolumes(session)),
    backups: () => attempt('list the backups', listBackups(session)),
    check: async (desired, of) => check(desired, of),
    zoneOf: async (cluster) => detailsOf(cluster).zone,
    create: (cluster, desired, watch) =>
      attempt(`make ${desired.name}`, create(session, cluster, desired, watch), watch),
    attach: (volume, id, _, watch) => attempt(`attach ${volume.name}`, attach(session, volume, id, watch), watch),
    detach: (volume, watch) => attempt(`detach ${volume.name}`, detach(session, volume, watch), watch),
    async change(volume, desired, watch) {
      await attempt(`change ${volume.name}`, change(session, volume, desired, watch), watch);
    },
    backUp: (volume, desired, watch) =>
      attempt(`back up ${volume.name}`, backUp(session, volume, desired, watch), watch),
    restore: (volume, backup, _, watch) =>
      attempt(`restore ${volume.name}`, restore(session, volume, backup, watch), watch),
    remove: (volume, watch) => attempt(`delete ${volume.name}`, removeWithBackups(session, volume, watch), watch),
    removeBackup: (backup, watch) => attempt(`delete ${backup.name}`, removeBackup(session, backup, watch), watch),
  };
}
