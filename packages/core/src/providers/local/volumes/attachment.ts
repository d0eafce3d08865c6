import * as z from 'zod';
import { systemClock } from '../../../base/clock.ts';
import { MusterError } from '../../../base/errors.ts';
import { exponential, retry } from '../../../base/retry.ts';
import { requireDetached } from '../../../cloud/volumes.ts';
import type { LocalHost } from '../host.ts';
import { monitor, MonitorRefusal } from '../qemu/monitor.ts';
import type { LocalMachine, LocalVolume } from '../records.ts';
import { devices, optionsOf, qemuIdOf } from './devices.ts';
import { describeVolume, holderOf } from './listing.ts';
import { endCopy } from './live-copy.ts';

// The caller of each of these holds the cloud's lock. A record shows a change only once QEMU has made it, so one that is
// broken off is made again.

export async function attach(
  host: LocalHost,
  stored: LocalVolume,
  machineId: string,
  wanted: string | null,
): Promise<void> {
  const holder = await holderOf(host, stored);
  if (holder?.id === machineId && stored.attachment) return plug(host, holder, stored, stored.attachment.device);
  const volume = await requireFree(host, stored);
  const machine = await host.machines.get(machineId);
  if (!machine) throw new MusterError('invalid', `${machineId} no longer exists, so ${volume.name} was not attached.`);
  const attachments = (await host.volumes.getMany()).flatMap(({ attachment }) => attachment ?? []);
  const free = devices.filter(
    (one) => !attachments.some((other) => other.machineId === machineId && other.device === one),
  );
  const device = wanted ?? free[0];
  if (device === undefined || !free.includes(device))
    throw new MusterError(
      'conflict',
      `${machineId} has no free device${wanted ? ` ${wanted}` : ''}. Detach another volume.`,
    );

  await host.volumes.put(volume.key, { ...volume, attachment: { machineId, device, confirmed: false } });
  await plug(host, machine, volume, device);
  await host.volumes.put(volume.key, { ...volume, attachment: { machineId, device, confirmed: true } });
}

/** Also undoes an attachment that was broken off. Returns the record as it then is. */
export async function detach(host: LocalHost, volume: LocalVolume): Promise<LocalVolume> {
  const { attachment } = volume;
  if (!attachment) return volume;
  const machine = await host.machines.get(attachment.machineId);
  if (machine) await unplug(host, machine, volume);
  const detached = { ...volume, attachment: null };
  await host.volumes.put(volume.key, detached);
  return detached;
}

/** Throws if it is attached, and otherwise makes sure that no machine has its file open. */
export async function requireFree(host: LocalHost, volume: LocalVolume): Promise<LocalVolume> {
  requireDetached(await describeVolume(host, volume));
  return detach(host, volume);
}

/** Which of a volume's two parts a machine's QEMU has. Neither, if it is not running. */
async function partsIn(
  host: LocalHost,
  machine: LocalMachine,
  volume: LocalVolume,
): Promise<{ blockdev: boolean; device: boolean }> {
  const has = async (key: string, command: string, args: object): Promise<boolean> => {
    const found = z.array(z.looseObject({})).parse((await monitor(host, machine, command, args)) ?? []);
    return found.some((one) => one[key] === qemuIdOf(volume));
  };
  return {
    blockdev: await has('node-name', 'query-named-block-nodes', { flat: true }),
    device: await has('name', 'qom-list', { path: '/machine/peripheral' }),
  };
}

async function plug(host: LocalHost, machine: LocalMachine, volume: LocalVolume, target: string): Promise<void> {
  const [present, options] = [await partsIn(host, machine, volume), optionsOf(host, volume, target)];
  if (!present.blockdev) await monitor(host, machine, 'blockdev-add', options.blockdev);
  if (!present.device) await monitor(host, machine, 'device_add', options.device);
}

async function unplug(host: LocalHost, machine: LocalMachine, volume: LocalVolume): Promise<void> {
  const [id, present] = [qemuIdOf(volume), await partsIn(host, machine, volume)];
  if (!present.blockdev) return;
  await endCopy(host, machine, volume);
  if (present.device) await monitor(host, machine, 'device_del', { id });
  // The device lets go of its block node a moment after it has been deleted.
  await retry(
    { clock: systemClock, pauseMs: exponential(20, 500), limitMs: 30_000 },
    () => monitor(host, machine, 'blockdev-del', { 'node-name': id }),
    (error) => error instanceof MonitorRefusal,
  );
}
