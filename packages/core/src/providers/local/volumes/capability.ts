import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Volumes } from '../../../cloud/volumes.ts';
import type { Volume } from '../../../model/volume.ts';
import type { LocalHost } from '../host.ts';
import type { LocalVolume } from '../records.ts';
import { attach, detach, requireFree } from './attachment.ts';
import { backUp, describeBackup, removeBackup, writeFromBackup } from './backups.ts';
import { devices } from './devices.ts';
import { change, create, remove } from './lifecycle.ts';
import { describeVolume, storedVolume } from './listing.ts';

export function openVolumes(host: LocalHost): Volumes {
  const { attempt } = host;
  const alter = async (
    verb: string,
    volume: Volume,
    work: (stored: LocalVolume) => Promise<unknown>,
  ): Promise<void> => {
    await attempt(
      `${verb} ${volume.name}`,
      host.locked(async () => work(await storedVolume(host, volume))),
    );
  };
  return {
    traits: {
      changes: ['sizeGb', 'readOnly', 'name', 'description', 'tags', 'owner', 'scratch'],
      online: ['sizeGb', 'name', 'description', 'tags', 'owner', 'scratch'],
      backups: 'free',
      createsFromBackup: true,
    },
    list: async () => Promise.all((await host.volumes.getMany()).map((volume) => describeVolume(host, volume))),
    backups: async () => (await host.backups.getMany()).map(describeBackup),
    async check({ type, device }) {
      if (type) throw new MusterError('invalid', 'Local volumes have no types. Leave the type out.');
      if (device !== undefined && !devices.includes(device))
        throw new MusterError(
          'invalid',
          printable(`${device} is not a device here. Choose from 1 to ${devices.length}.`),
        );
    },
    zoneOf: async () => null,
    create: async (cluster, volume, watch) =>
      describeVolume(host, await attempt(`make ${volume.name}`, create(host, cluster, volume, watch.signal), watch)),
    attach: (volume, machineId, device) => alter('attach', volume, (stored) => attach(host, stored, machineId, device)),
    detach: (volume) => alter('detach', volume, (stored) => detach(host, stored)),
    change: (volume, edits) => alter('change', volume, (stored) => change(host, stored, edits)),
    backUp: async (volume, backup, watch) =>
      attempt(`back up ${volume.name}`, backUp(host, await storedVolume(host, volume), backup, watch.signal), watch),
    async restore(volume, backup, _, watch) {
      await alter('restore', volume, (stored) => requireFree(host, stored));
      await attempt(`restore ${volume.name}`, writeFromBackup(host, volume, backup, watch.signal), watch);
    },
    remove: ({ key, name }) =>
      attempt(
        `delete ${name}`,
        host.locked(() => remove(host, key)),
      ),
    removeBackup: (backup) => attempt(`delete ${backup.name}`, removeBackup(host, backup)),
  };
}
