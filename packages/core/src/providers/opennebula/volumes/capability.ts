import { MusterError } from '../../../base/errors.ts';
import type { Volumes } from '../../../cloud/volumes.ts';
import type { OpenNebulaSession } from '../session.ts';
import { attach, detach } from './attachment.ts';
import { check } from './check.ts';
import { change, create, remove } from './lifecycle.ts';
import { listVolumes } from './listing.ts';

/** An attached image cannot be cloned, and a clone put in a volume's place could not be grown to the volume's size. */
const noBackups = (): Promise<never> =>
  Promise.reject(new MusterError('invalid', 'Muster keeps no backups of volumes on OpenNebula.'));

export function openVolumes(session: OpenNebulaSession): Volumes {
  const { attempt } = session;
  return {
    traits: {
      changes: ['sizeGb', 'readOnly', 'name', 'description', 'tags', 'owner', 'scratch'],
      online: ['sizeGb', 'name', 'description', 'tags', 'owner', 'scratch'],
      attachedOnly: ['sizeGb'],
      needsRunningNode: session.settings.power_off === 'undeploy',
      backups: 'none',
      createsFromBackup: false,
    },
    list: () => attempt('list the volumes', listVolumes(session)),
    check: (desired, of) => attempt('check the volume', check(session, desired, of)),
    zoneOf: async () => null,
    create: (cluster, desired, watch) =>
      attempt(`make ${desired.name}`, create(session, cluster, desired, watch), watch),
    attach: (volume, machineId, device, watch) =>
      attempt(`attach ${volume.name}`, attach(session, volume, machineId, device, watch), watch),
    detach: (volume, watch) => attempt(`detach ${volume.name}`, detach(session, volume, watch), watch),
    change: (volume, desired, watch) =>
      attempt(`change ${volume.name}`, change(session, volume, desired, watch), watch),
    remove: (volume, watch) => attempt(`delete ${volume.name}`, remove(session, volume, watch), watch),
    backups: async () => [],
    backUp: noBackups,
    restore: noBackups,
    removeBackup: noBackups,
  };
}
