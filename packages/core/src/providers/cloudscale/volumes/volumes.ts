import { untilAborted } from '../../../cloud/abortable.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Volumes, VolumeTraits } from '../../../cloud/volumes.ts';
import { detailsOf } from '../details.ts';
import type { Session } from '../session.ts';
import { checkWish } from './check.ts';
import { attach, change, create, detach } from './disks.ts';
import { listBackups, listVolumes } from './listing.ts';
import { backUp, removeBackup, removeWithBackups, restore } from './snapshots.ts';

const changes: VolumeTraits['changes'] = ['sizeGb', 'name', 'description', 'tags', 'owner', 'scratch'];

export function openVolumes(session: Session): Volumes {
  const watched = <T>(goal: string, watch: NetworkWatch, work: Promise<T>): Promise<T> =>
    untilAborted(watch, session.attempt(goal, work));
  return {
    traits: { changes, online: changes, backups: 'bound', createsFromBackup: true, restoresNewestOnly: true },
    list: () => session.attempt('list the volumes', listVolumes(session)),
    backups: () => session.attempt('list the backups', listBackups(session)),
    check: async (wish, of) => checkWish(wish, of),
    zoneOf: async (cluster) => detailsOf(cluster).zone,
    create: (cluster, wish, watch) => watched(`make ${wish.name}`, watch, create(session, cluster, wish, watch)),
    attach: (volume, id, _, watch) => watched(`attach ${volume.name}`, watch, attach(session, volume, id, watch)),
    detach: (volume, watch) => watched(`detach ${volume.name}`, watch, detach(session, volume, watch)),
    async change(volume, wish, watch) {
      await watched(`change ${volume.name}`, watch, change(session, volume, wish, watch));
    },
    backUp: (volume, wish, watch) => watched(`back up ${volume.name}`, watch, backUp(session, volume, wish, watch)),
    restore: (volume, backup, _, watch) =>
      watched(`restore ${volume.name}`, watch, restore(session, volume, backup, watch)),
    remove: (volume, watch) => watched(`delete ${volume.name}`, watch, removeWithBackups(session, volume, watch)),
    removeBackup: (backup, watch) => watched(`delete ${backup.name}`, watch, removeBackup(session, backup, watch)),
  };
}
