import type { Volumes } from '../../../cloud/volumes.ts';
import { homeOf, noZone } from '../placement/zoning.ts';
import type { AzureSession } from '../session.ts';
import { runJob } from '../wait.ts';
import { attach, detach } from './attachment.ts';
import { backUp, listBackups, removeBackup } from './backups.ts';
import { check } from './check.ts';
import { volumeGroupsOf } from './groups.ts';
import { change, create, remove, restore } from './lifecycle.ts';
import { listVolumes } from './listing.ts';

export function openVolumes(session: AzureSession): Volumes {
  const groups = volumeGroupsOf(session);
  return {
    traits: {
      changes: ['sizeGb', 'type', 'name', 'description', 'tags', 'owner', 'scratch'],
      online: ['sizeGb', 'name', 'description', 'tags', 'owner', 'scratch'],
      backups: 'free',
      createsFromBackup: true,
    },
    list: () => session.attempt('list the volumes', listVolumes(session)),
    backups: () => session.attempt('list the backups', listBackups(session)),
    check: async (desired, of) => check(session.settings, desired, of),
    zoneOf: async (cluster, pool) => homeOf(cluster, pool) ?? noZone,
    create: (cluster, desired, watch) =>
      runJob(session, watch, `make the volume ${desired.name}`, (job) => create(job, groups, cluster, desired)),
    attach: (volume, machineId, device, watch) =>
      runJob(session, watch, `attach ${volume.name}`, (job) => attach(job, volume, machineId, device)),
    detach: (volume, watch) => runJob(session, watch, `detach ${volume.name}`, (job) => detach(job, volume)),
    change: (volume, desired, watch) =>
      runJob(session, watch, `change ${volume.name}`, (job) => change(job, volume, desired)),
    backUp: (volume, desired, watch) =>
      runJob(session, watch, `back up ${volume.name}`, (job) => backUp(job, volume, desired)),
    restore: (volume, backup, token, watch) =>
      runJob(session, watch, `restore ${volume.name}`, (job) => restore(job, volume, backup, token)),
    remove: (volume, watch) => runJob(session, watch, `delete ${volume.name}`, (job) => remove(job, groups, volume)),
    removeBackup: (backup, watch) =>
      runJob(session, watch, `delete ${backup.name}`, (job) => removeBackup(job, groups, backup)),
  };
}
