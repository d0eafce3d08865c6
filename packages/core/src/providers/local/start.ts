import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { MusterError } from '../../base/errors.ts';
import { acceleratorFor } from '../../base/qemu.ts';
import { lastLine } from '../../base/wording.ts';
import type { Cluster } from '../../model/cluster.ts';
import { lackOfMemory } from './capacity.ts';
import { startHolding } from './detached.ts';
import type { LocalHost } from './host.ts';
import { files, isRunning, keyOf, loopback } from './machines.ts';
import { runSwitch } from './network/run-switch.ts';
import { machineArguments } from './qemu/arguments.ts';
import { firmwareArguments } from './qemu/firmware.ts';
import { monitor } from './qemu/monitor.ts';
import { requireRecentQemu } from './qemu/program.ts';
import type { LocalMachine } from './records.ts';
import { capacityOf } from './sizes.ts';
import { volumeArguments } from './volumes/devices.ts';

/** Starts a machine's QEMU unless it runs, and waits until that answers. The caller holds the cloud's lock. */
export async function start(host: LocalHost, { template }: Cluster, stored: LocalMachine): Promise<void> {
  // First, so that a runner that is killed leaves no running machine without its network.
  await runSwitch(host, stored.clusterId, stored.nat);
  if (await isRunning(host, stored)) return;
  const lack = await lackOfMemory(host, capacityOf(stored.type).memoryMb);
  if (lack) throw new MusterError('capacity', lack);

  const sshPort = stored.sshPort === null ? null : await freePort(stored.sshPort).catch(() => freePort(0));
  const machine = { ...stored, sshPort };
  if (sshPort !== stored.sshPort) await host.machines.put(machine.id, machine);
  const program = await requireRecentQemu(machine.boot.architecture);
  const accelerator = acceleratorFor(machine.boot.architecture);
  const command = [
    program,
    ...machineArguments(machine, accelerator, template.access?.port ?? 22),
    ...firmwareArguments(program, machine.boot),
    ...(await volumeArguments(host, machine)),
  ];
  const lock = await host.backend.lock(keyOf(machine, files.running), 5000, 'quick');
  if (!lock) throw new MusterError('conflict', `${machine.id} is being started by another process.`);
  await startHolding(lock, host.path(keyOf(machine)), files.log, command);
  if ((await monitor(host, machine, 'query-status')) === undefined) {
    const said = lastLine(readFileSync(host.path(keyOf(machine, files.log)), 'utf8'));
    const fix = accelerator === 'tcg' ? '' : ` If ${accelerator} is at fault, set MUSTER_ACCEL=tcg to emulate.`;
    throw new MusterError('invalid', `QEMU did not start (${said}).${fix}`);
  }
  // A switch with no machine may have ended meanwhile.
  await runSwitch(host, machine.clusterId, machine.nat);
}

/** Rejects if the port is taken. With 0, any is chosen. */
async function freePort(port: number): Promise<number> {
  const server = createServer().listen(port, loopback);
  await once(server, 'listening');
  const address = server.address();
  await once(server.close(), 'close');
  return typeof address === 'object' && address ? address.port : port;
}
