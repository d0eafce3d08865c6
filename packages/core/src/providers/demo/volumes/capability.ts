import { MusterError } from '../../../base/errors.ts';
import type { Volumes } from '../../../cloud/volumes.ts';
import { withTagEdits } from '../../../model/tags.ts';
import type { Volume } from '../../../model/volume.ts';
import type { Simulation } from '../editing/capability.ts';
import { stateOf } from '../machines.ts';
import type { DemoVolume } from '../state.ts';
import { homeOf } from '../zoning.ts';

const devices = 'bcdefghijklmnopq'.split('').map((letter) => `/dev/vd${letter}`);

/** It grows only while it is detached, so that the demo shows a detach, a resize and an attach. */
export function openVolumes({ provider, cloudState, clock }: Simulation): Volumes {
  /** Which of these machines exist. A set of them all would be most of the work of listing a large fleet's volumes. */
  const existing = async (ids: (string | undefined)[]): Promise<Set<string>> => {
    const asked = new Set(ids);
    const found = (await cloudState.clusters()).flatMap(([, { machines }]) =>
      machines.filter(({ id }) => asked.has(id)),
    );
    return new Set(found.filter((machine) => stateOf(machine, clock.now()) !== 'gone').map(({ id }) => id));
  };
  const describeAmong = (stored: DemoVolume, live: Set<string>): Volume => {
    const berth = stored.berth && live.has(stored.berth.machineId) ? stored.berth : null;
    const { berth: _, ...volume } = stored;
    const place = {
      machineId: berth?.machineId ?? null,
      device: berth?.device ?? null,
      paths: berth ? [berth.device] : [],
    };
    return { ...volume, ...place, state: berth ? 'attached' : 'available', reason: null };
  };
  const describe = async (stored: DemoVolume): Promise<Volume> =>
    describeAmong(stored, await existing([stored.berth?.machineId]));
  const alter = async (
    { key }: Volume,
    edit: (now: Volume, stored: DemoVolume) => DemoVolume | null,
  ): Promise<void> => {
    await provider.identify();
    await cloudState.locked(async () => {
      const stored = await cloudState.volumes.get(key);
      if (!stored) throw new MusterError('invalid', 'There is no such volume.');
      const next = edit(await describe(stored), stored);
      if (next) await cloudState.volumes.put(key, next);
      else await cloudState.volumes.delete(key);
    });
  };
  const requireDetached = ({ machineId }: Volume): void => {
    if (machineId !== null) throw new MusterError('conflict', `The volume is attached to ${machineId}.`);
  };
  const list = async (): Promise<Volume[]> => {
    await provider.identify();
    const all = await cloudState.volumes.getMany();
    const live = await existing(all.map(({ berth }) => berth?.machineId));
    return all.map((stored) => describeAmong(stored, live));
  };

  return {
    traits: {
      changes: ['sizeGb', 'type', 'readOnly', 'name', 'description', 'tags', 'owner', 'scratch'],
      online: ['name', 'description', 'tags', 'owner', 'scratch'],
      backups: 'free',
      createsFromBackup: true,
    },
    list,
    backups: async () => cloudState.backups.getMany(),
    async check({ device }) {
      if (device !== undefined && !devices.includes(device))
        throw new MusterError(
          'invalid',
          `${device} is not a device here. Choose from ${devices[0]} to ${devices.at(-1)}.`,
        );
    },
    zoneOf: async (cluster, pool) => homeOf(cluster, pool),
    async create({ id: clusterId, name: clusterName }, { fromBackup: _, type, ...desired }) {
      await provider.identify();
      const made = {
        ...desired,
        id: `vol-${desired.key.slice(0, 8)}`,
        type: type ?? 'ssd',
        clusterId,
        clusterName,
        readOnly: false,
        createdAt: clock.now(),
        berth: null,
      };
      const stored = (await cloudState.volumes.get(desired.key)) ?? made;
      await cloudState.volumes.put(desired.key, stored);
      return describe(stored);
    },
    async attach(volume, machineId, desiredDevice) {
      const taken = (await list())
        .filter((other) => other.machineId === machineId && other.key !== volume.key)
        .map(({ device }) => device);
      const live = await existing([machineId]);
      await alter(volume, (now, stored) => {
        if (now.machineId === machineId) return stored;
        requireDetached(now);
        const device = desiredDevice ?? devices.find((candidate) => !taken.includes(candidate));
        if (!live.has(machineId)) throw new MusterError('invalid', 'There is no such machine.');
        if (device === undefined || taken.includes(device)) throw new MusterError('conflict', 'That device is in use.');
        return { ...stored, berth: { machineId, device } };
      });
    },
    detach: (volume) => alter(volume, (_, stored) => ({ ...stored, berth: null })),
    change: (volume, { owner, tags = {}, ...change }) =>
      alter(volume, (now, stored) => {
        const {
          sizeGb = now.sizeGb,
          type = now.type,
          readOnly = now.readOnly,
          name = now.name,
          description = now.description,
          scratch = now.scratch,
        } = change;
        if (sizeGb > now.sizeGb || type !== now.type || readOnly !== now.readOnly) requireDetached(now);
        const owned = owner && { clusterId: owner.id, clusterName: owner.name };
        return {
          ...stored,
          ...owned,
          sizeGb: Math.max(sizeGb, now.sizeGb),
          type,
          readOnly,
          name,
          description,
          scratch,
          tags: withTagEdits(now.tags, tags),
        };
      }),
    async backUp({ key: volumeKey, name: volumeName, clusterId, clusterName, sizeGb }, { key, name }) {
      const made = {
        id: `snap-${key.slice(0, 8)}`,
        key,
        name,
        volumeKey,
        volumeName,
        clusterId,
        clusterName,
        sizeGb,
        createdAt: clock.now(),
      };
      const backup = (await cloudState.backups.get(key)) ?? { ...made, state: 'ready' as const };
      await cloudState.backups.put(key, backup);
      return backup;
    },
    restore: (volume, _, token) =>
      alter(volume, (now, stored) => {
        requireDetached(now);
        return { ...stored, id: `vol-${token.slice(0, 8)}` };
      }),
    async remove(volume) {
      if (!(await cloudState.volumes.get(volume.key))) return;
      await alter(volume, (now) => {
        requireDetached(now);
        return null;
      });
    },
    removeBackup: async ({ key }) => cloudState.backups.delete(key),
  };
}
