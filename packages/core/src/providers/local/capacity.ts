import { existsSync, statfsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { dirname } from 'node:path';
import type { Demand } from '../../cloud/demand.ts';
import type { Findings } from '../../cloud/findings.ts';
import type { LocalHost } from './host.ts';
import { runningMachines } from './machines.ts';
import { gigabyte } from './qemu/disks.ts';
import { capacityOf, usualDiskGb } from './sizes.ts';

export async function preflight(host: LocalHost, demands: readonly Demand[]): Promise<Findings> {
  let [memoryMb, diskGb] = [0, 0];
  for (const { cluster, machines, released, volumes } of demands) {
    for (const { action, pool, types, count } of machines) {
      memoryMb += count * capacityOf(types[0] ?? '').memoryMb;
      if (action === 'launch') diskGb += count * (pool.disk.sizeGb ?? usualDiskGb);
    }
    for (const { action, machine } of released) {
      if (machine.state === 'running') memoryMb -= capacityOf(machine.type).memoryMb;
      const pool = cluster.template.pools.find(({ name }) => name === machine.pool);
      if (action === 'remove') diskGb -= pool?.disk.sizeGb ?? usualDiskGb;
    }
    for (const { sizeGb } of volumes) diskGb += sizeGb;
  }
  const faults = [await lackOfMemory(host, memoryMb), lackOfSpace(host, diskGb * gigabyte)];
  return { faults: faults.filter((fault) => fault !== undefined), notes: [] };
}

/** What the computer has, and what its running machines take of it. */
export async function readMemory(host: LocalHost): Promise<{ totalMb: number; usedMb: number }> {
  const running = await runningMachines(host);
  const usedMb = running.reduce((sum, { type }) => sum + capacityOf(type).memoryMb, 0);
  // A container may have less than its computer.
  const totalMb = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20;
  return { totalMb, usedMb };
}

/** Why machines with this much memory cannot run beside those that do, or undefined if they can. */
export async function lackOfMemory(host: LocalHost, moreMb: number): Promise<string | undefined> {
  const { totalMb, usedMb } = await readMemory(host);
  if (moreMb <= 0 || usedMb + moreMb <= totalMb) return undefined;
  const inUse = usedMb > 0 ? `, of which local nodes already use ${inGb(usedMb / 1024)}` : '';
  return (
    `This needs ${inGb(moreMb / 1024)} of memory, and this computer has ${inGb(totalMb / 1024)}${inUse}. ` +
    `Choose fewer nodes or a smaller size, such as 1cpu-1gb${usedMb > 0 ? ', or power others off' : ''}.`
  );
}

/** A disk counts at its full size, though its file grows only as it is written. */
export function lackOfSpace({ folder }: LocalHost, bytes: number): string | undefined {
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const { bavail, bsize } = statfsSync(nearest);
  if (bytes <= bavail * bsize) return undefined;
  return (
    `This needs up to ${inGb(bytes / gigabyte)} of disk, and ${folder} has ${inGb((bavail * bsize) / gigabyte)} free. ` +
    "Free some space, choose smaller disks, or set the cloud's `folder` to one on a larger disk."
  );
}

function inGb(amount: number): string {
  return `${Number(amount.toFixed(1))} GB`;
}
