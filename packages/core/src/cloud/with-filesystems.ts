import type { Filesystems } from './filesystems.ts';
import type { Volumes } from './volumes.ts';

/** A cloud's volumes with its file systems among them, for the code that lists, changes and deletes both alike. */
export function withFilesystems(volumes: Volumes, filesystems: Filesystems): Volumes {
  return {
    traits: volumes.traits,
    list: async () => (await Promise.all([volumes.list(), filesystems.list()])).flat(),
    change: (volume, ...rest) => (volume.shared ? filesystems : volumes).change(volume, ...rest),
    remove: (volume, watch) => (volume.shared ? filesystems : volumes).remove(volume, watch),
    backups: () => volumes.backups(),
    async check(desired, of) {
      if (!of?.shared) return volumes.check(desired, of);
      // A file system's text and tags have a disk's limits, but not its size or type.
      const { description, tags } = desired;
      await volumes.check({ description, tags });
      filesystems.checkLabels?.({ description, tags });
    },
    zoneOf: (...args) => volumes.zoneOf(...args),
    create: (...args) => volumes.create(...args),
    attach: (...args) => volumes.attach(...args),
    detach: (...args) => volumes.detach(...args),
    backUp: (...args) => volumes.backUp(...args),
    restore: (...args) => volumes.restore(...args),
    removeBackup: (...args) => volumes.removeBackup(...args),
  };
}
