import { availableParallelism } from 'node:os';
import type { Accelerator } from '../../../base/qemu.ts';
import { kickstartName } from './iso.ts';

export interface InstallerMachine {
  label: string;
  memoryMb: number;
  usesNetwork: boolean;
}

export const diskName = 'disk.qcow2';
export const isoName = 'installer.iso';
export const installing = 'Installing from an ISO';

function kernelLine(label: string): string {
  // As udev spells it in /dev/disk/by-label. A colon would start a path.
  const spelled = label.replace(/[^\w#+.=@-]/g, (odd) => `\\x${odd.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return [
    `inst.stage2=hd:LABEL=${spelled} inst.ks=file:/${kickstartName}`,
    'console=ttyS0,115200 inst.cmdline inst.notmux',
    // Otherwise the kickstart and its passwords are copied to /root in the image.
    'inst.nosave=all_ks',
    'panic=-1 rd.shell=0 rd.emergency=poweroff',
  ].join(' ');
}

/** Files are named from QEMU's own folder, so that no path of the user's is read as options. */
export function qemuArguments({ label, memoryMb, usesNetwork }: InstallerMachine, accelerator: Accelerator): string[] {
  return [
    ['-nodefaults', '-no-user-config', '-no-reboot'],
    ['-machine', 'q35', '-accel', accelerator, '-cpu', 'max'],
    ['-smp', String(Math.min(4, availableParallelism())), '-m', String(memoryMb)],
    ['-display', 'none', '-serial', 'stdio'],
    ['-kernel', 'vmlinuz', '-initrd', 'initrd.img', '-append', kernelLine(label)],
    // By default a full host pauses the guest for good.
    ['-drive', `file=${diskName},format=qcow2,if=virtio,cache=unsafe,discard=unmap,werror=report`],
    ['-drive', `file=${isoName},format=raw,media=cdrom,readonly=on`],
    ['-device', 'virtio-rng-pci'],
    usesNetwork ? ['-netdev', 'user,id=out', '-device', 'virtio-net-pci,netdev=out,romfile='] : ['-nic', 'none'],
  ].flat();
}
