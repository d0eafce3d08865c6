import type { Accelerator } from '../../../base/qemu.ts';
import { files, loopback } from '../machines.ts';
import { macOf, servicesOf } from '../network/addresses.ts';
import { sockets } from '../network/sockets.ts';
import type { LocalMachine } from '../records.ts';
import { capacityOf } from '../sizes.ts';

/** Files are named from the machine's folder, so that no path is read as options, or is too long for a socket. */
export function machineArguments(machine: LocalMachine, accelerator: Accelerator, guestSshPort: number): string[] {
  const { cpus, memoryMb } = capacityOf(machine.type);
  const isArm = machine.boot.architecture === 'arm64';
  return [
    ['-name', machine.id, '-nodefaults', '-no-user-config', '-display', 'none'],
    // Debian's boot loader restarts for ever on a PC with no display adapter.
    isArm ? ['-machine', 'virt,gic-version=max'] : ['-machine', 'q35', '-device', 'VGA'],
    ['-accel', accelerator, '-cpu', accelerator !== 'tcg' ? 'host' : emulatedCpus[machine.boot.architecture]],
    ['-smp', String(cpus), '-m', String(memoryMb)],
    ['-serial', `file:${files.console}`, '-qmp', `unix:${files.monitor},server=on,wait=off`],
    ['-drive', `id=root,if=none,file=${files.disk},format=qcow2,discard=unmap`],
    // By default a full host would pause the guest for good, and it would still seem to run.
    ['-device', 'virtio-blk-pci,drive=root,bootindex=0,werror=report'],
    ['-drive', `id=seed,if=none,driver=vvfat,dir=${files.seed},label=CIDATA,readonly=on`],
    ['-device', 'virtio-blk-pci,drive=seed'],
    // Disks on a SCSI bus come and go with no help from the guest.
    ['-device', 'virtio-scsi-pci,id=volumes', '-device', 'virtio-rng-pci'],
    networkArguments(machine, guestSshPort),
  ].flat();
}

/** The oldest that every published image runs on. Newer ones are slower to emulate. */
const emulatedCpus = { x86_64: 'Nehalem', arm64: 'cortex-a72' };

/** The interface and the machine's own gateway, which is QEMU's user network, each have a socket for the switch. */
function networkArguments({ address, subnet, nat, sshPort }: LocalMachine, guestSshPort: number): string[] {
  const { gateway, dns } = servicesOf(subnet);
  const port = (id: string, path: string): string[] => [
    '-netdev',
    `stream,id=${id},server=on,addr.type=unix,addr.path=${path}`,
  ];
  const user = [
    `user,id=nat,net=${subnet},host=${gateway},dns=${dns},dhcpstart=${address},ipv6=off`,
    `restrict=${nat ? 'off' : 'on'}`,
    ...(sshPort === null ? [] : [`hostfwd=tcp:${loopback}:${sshPort}-${address}:${guestSshPort}`]),
  ];
  return [
    port('node', sockets.node),
    ['-device', `virtio-net-pci,netdev=node,mac=${macOf(address)},romfile=`],
    port('gateway', sockets.gateway),
    ['-netdev', user.join(',')],
    ['nat', 'gateway'].flatMap((id) => ['-netdev', `hubport,id=to-${id},hubid=0,netdev=${id}`]),
  ].flat();
}
