import type { LocalHost } from '../host.ts';
import type { LocalMachine, LocalVolume } from '../records.ts';

/** A volume's `device` is its SCSI target. */
export const devices: string[] = Array.from({ length: 32 }, (_, index) => String(index + 1));

/** QEMU passes on 20 characters of it. */
function serialOf({ key }: LocalVolume): string {
  return key.replaceAll('-', '').slice(0, 20);
}

/** Of both its block node and its device. */
export function qemuIdOf(volume: LocalVolume): string {
  return `v${serialOf(volume)}`;
}

export function guestPathOf(volume: LocalVolume): string {
  return `/dev/disk/by-id/scsi-0QEMU_QEMU_HARDDISK_${serialOf(volume)}`;
}

export function blockNodeOf(name: string, filename: string, readOnly: boolean): object {
  return {
    'node-name': name,
    driver: 'qcow2',
    'read-only': readOnly,
    discard: 'unmap',
    file: { driver: 'file', filename },
  };
}

/** The same two serve on QEMU's command line and in its monitor. */
export function optionsOf(host: LocalHost, volume: LocalVolume, target: string): { blockdev: object; device: object } {
  const id = qemuIdOf(volume);
  const place = { bus: 'volumes.0', 'scsi-id': Number(target), serial: serialOf(volume) };
  return {
    blockdev: blockNodeOf(id, host.diskOf('volumes', volume.key), volume.readOnly),
    device: { driver: 'scsi-hd', id, drive: id, werror: 'report', ...place },
  };
}

export async function volumeArguments(host: LocalHost, { id }: LocalMachine): Promise<string[]> {
  return (await host.volumes.getMany()).flatMap((volume) => {
    const { attachment } = volume;
    if (attachment?.machineId !== id || !attachment.confirmed) return [];
    const { blockdev, device } = optionsOf(host, volume, attachment.device);
    return ['-blockdev', JSON.stringify(blockdev), '-device', JSON.stringify(device)];
  });
}
