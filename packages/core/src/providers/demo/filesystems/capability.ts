import { MusterError } from '../../../base/errors.ts';
import type { Filesystems } from '../../../cloud/filesystems.ts';
import { withTagEdits } from '../../../model/tags.ts';
import type { Volume } from '../../../model/volume.ts';
import type { Simulation } from '../editing/capability.ts';
import { usualFilesystem } from '../pricing/billing.ts';
import type { DemoFilesystem } from '../state.ts';
import { openZonesOf } from '../zoning.ts';

/** In a range that is kept for documentation, so that it is nobody's server. */
const serverOf = (target: number): string => `192.0.2.${target + 1}`;

function describe({ networkOf, zones: _, ...stored }: DemoFilesystem): Volume {
  const disk = { zone: null, machineId: null, device: null, paths: [], readOnly: false, scratch: false };
  return { ...stored, ...disk, state: 'available', reason: null, shared: { connected: networkOf !== null } };
}

export function openFilesystems({ provider, cloudState, clock }: Simulation): Filesystems {
  /** `edit` gives it as it is to be, or null to delete it. */
  const alter = async (
    { key }: Pick<Volume, 'key'>,
    edit: (stored: DemoFilesystem | null) => DemoFilesystem | null | Promise<DemoFilesystem | null>,
  ): Promise<DemoFilesystem | null> => {
    await provider.identify();
    return cloudState.locked(async () => {
      const next = await edit(await cloudState.filesystems.get(key));
      await (next ? cloudState.filesystems.put(key, next) : cloudState.filesystems.delete(key));
      return next;
    });
  };
  const existing = (stored: DemoFilesystem | null): DemoFilesystem => {
    if (stored) return stored;
    throw new MusterError('invalid', 'There is no such file system.');
  };

  return {
    async list() {
      await provider.identify();
      return (await cloudState.filesystems.getMany()).map(describe);
    },
    async create({ id: clusterId, name: clusterName }, { key, name, ...asked }) {
      const { sizeGb, type } = usualFilesystem(asked);
      const labels = { id: `fs-${key.slice(0, 8)}`, key, name, clusterId, clusterName, description: '', tags: {} };
      const made = { ...labels, sizeGb: sizeGb ?? 1, type, createdAt: clock.now(), networkOf: null, zones: [] };
      return describe(existing(await alter(made, (stored) => stored ?? made)));
    },
    async connect(cluster, filesystem) {
      const { id } = cluster;
      await alter(filesystem, async (stored) => {
        const { name, networkOf, zones } = existing(stored);
        const [[, holding] = []] = await cloudState.clusters(id);
        if (holding?.network.goal !== 'ready')
          throw new MusterError('conflict', `There is no network to connect ${name} to.`);
        if (networkOf !== null && networkOf !== id)
          throw new MusterError('conflict', `${name} has a mount target in another network.`);
        return { ...existing(stored), networkOf: id, zones: [...new Set([...zones, ...openZonesOf(cluster)])] };
      });
    },
    async disconnect({ id }, filesystem) {
      await alter(filesystem, (stored) =>
        stored?.networkOf === id ? { ...stored, networkOf: null, zones: [] } : stored,
      );
    },
    async sourceOf({ id }, { key }) {
      await provider.identify();
      const stored = existing(await cloudState.filesystems.get(key));
      if (stored.networkOf !== id) throw new MusterError('conflict', `${stored.name} has no mount target.`);
      const sourceAt = (target: number): string => `${serverOf(target)}:/${stored.id}`;
      const byZone = Object.fromEntries(stored.zones.map((zone, target) => [zone, sourceAt(target)]));
      return { type: 'nfs', source: sourceAt(0), byZone, options: ['vers=4.1', 'hard'] };
    },
    async change(filesystem, { owner, tags = {}, ...change }) {
      await alter(filesystem, (stored) => {
        const now = existing(stored);
        const { sizeGb = now.sizeGb, type = now.type, name = now.name, description = now.description } = change;
        const isElastic = usualFilesystem({ sizeGb: null, type: now.type }).sizeGb === null;
        if (change.readOnly || type !== now.type || (isElastic && sizeGb > now.sizeGb))
          throw new MusterError('invalid', `A file system of the type ${now.type} cannot be changed so.`);
        return {
          ...now,
          ...(owner && { clusterId: owner.id, clusterName: owner.name }),
          sizeGb: Math.max(sizeGb, now.sizeGb),
          name,
          description,
          tags: withTagEdits(now.tags, tags),
        };
      });
    },
    async remove(filesystem) {
      await alter(filesystem, (stored) => {
        if (stored?.networkOf) throw new MusterError('conflict', `${stored.name} has a mount target.`);
        return null;
      });
    },
    async lustreSource(id) {
      await provider.identify();
      return { type: 'lustre', source: `${serverOf(0)}@tcp:/${id.slice(-8)}`, options: ['flock'] };
    },
  };
}
