import { MusterError } from '../../../base/errors.ts';
import type { Volume } from '../../../model/volume.ts';
import type { LocalHost } from '../host.ts';
import type { LocalMachine, LocalVolume } from '../records.ts';
import { guestPathOf } from './devices.ts';

export async function storedVolume(host: LocalHost, { key, name }: Volume): Promise<LocalVolume> {
  const volume = await host.volumes.get(key);
  if (!volume) throw new MusterError('invalid', `The volume ${name} no longer exists. See \`muster volume ls\`.`);
  return volume;
}

export async function holderOf(host: LocalHost, { attachment }: LocalVolume): Promise<LocalMachine | null> {
  return attachment?.confirmed ? host.machines.get(attachment.machineId) : null;
}

export async function describeVolume(host: LocalHost, stored: LocalVolume): Promise<Volume> {
  const { attachment, ...volume } = stored;
  const common = { ...volume, reason: null, type: null, zone: null };
  if (!attachment || !(await holderOf(host, stored)))
    return { ...common, state: 'available', machineId: null, device: null, paths: [] };
  const { machineId, device } = attachment;
  return { ...common, state: 'attached', machineId, device, paths: [guestPathOf(stored)] };
}
