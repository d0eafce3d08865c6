import { MusterError } from '../../../base/errors.ts';
import { untilAborted } from '../../../cloud/abortable.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Volumes } from '../../../cloud/volumes.ts';
import type { Session } from '../session.ts';
import { check } from './check.ts';
import { attach, detach } from './disks.ts';
import { change, create, remove } from './life.ts';
import { listVolumes } from './listing.ts';

/** An attached image cannot be cloned, and a clone put in a volume's place could not be grown to the volume's size. */
const noBackups = (): Promise<never> =>
  Promise.reject(new MusterError('invalid', 'Muster keeps no backups of volumes on OpenNebula.'));

export function openVolumes(session: Session): Volumes {
  const watched = <T>(goal: string, watch: NetworkWatch, work: Promise<T>): Promise<T> =>
    untilAborted(watch, session.attempt(goal, work));
  return {
    traits: {
      changes: ['sizeGb', 'readOnly', 'name', 'description', 'tags', 'owner', 'scratch'],
      online: ['sizeGb', 'name', 'description', 'tags', 'owner', 'scratch'],
      attachedOnly: ['sizeGb'],
      needsRunningNode: session.settings.power_off === 'undeploy',
      backups: 'none',
      createsFromBackup: false,
    },
    list: () => session.attempt('list the volumes', listVolumes(session)),
    check: (wish, of) => session.attempt('check the volume', check(session, wish, of)),
    zoneOf: async () => null,
    create: (cluster, wish, watch) => watched(`make ${wish.name}`, watch, create(session, cluster, wish, watch)),
    attach: (volume, machineId, device, watch) =>
      watched(`attach ${volume.name}`, watch, attach(session, volume, machineId, device, watch)),
    detach: (volume, watch) => watched(`detach ${volume.name}`, watch, detach(session, volume, watch)),
    change: (volume, wish, watch) => watched(`change ${volume.name}`, watch, change(session, volume, wish, watch)),
    remove: (volume, watch) => watched(`delete ${volume.name}`, watch, remove(session, volume, watch)),
    backups: async () => [],
    backUp: noBackups,
    restore: noBackups,
    removeBackup: noBackups,
  };
}
