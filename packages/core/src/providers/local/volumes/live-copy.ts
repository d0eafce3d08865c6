import * as z from 'zod';
import { systemClock } from '../../../base/clock.ts';
import { MusterError } from '../../../base/errors.ts';
import { exponential, poll } from '../../../base/retry.ts';
import type { LocalHost } from '../host.ts';
import { createDisk } from '../qemu/disks.ts';
import { monitor, MonitorRefusal } from '../qemu/monitor.ts';
import type { LocalMachine, LocalVolume } from '../records.ts';
import { blockNodeOf, qemuIdOf } from './devices.ts';

const jobSchema = z.object({ id: z.string(), status: z.string(), error: z.string().optional() });
type Job = z.infer<typeof jobSchema>;

/** Of both the job and the block node that it writes to. */
const copyIdOf = (volume: LocalVolume): string => `copy-${qemuIdOf(volume)}`;

/** Has a running machine's QEMU copy a volume as it is at this moment, while the guest goes on writing. */
export async function copyLive(
  host: LocalHost,
  machine: LocalMachine,
  volume: LocalVolume,
  out: string,
  signal: AbortSignal,
): Promise<void> {
  const id = copyIdOf(volume);
  await endCopy(host, machine, volume);
  await createDisk(out, volume.sizeGb);
  try {
    await monitor(host, machine, 'blockdev-add', blockNodeOf(id, out, false));
    const request = { 'job-id': id, device: qemuIdOf(volume), target: id, sync: 'full', 'auto-dismiss': false };
    await monitor(host, machine, 'blockdev-backup', request);
    const job = await endedJob(host, machine, id, signal);
    const cause = job ? job.error : 'its node stopped meanwhile';
    if (cause !== undefined) throw new MusterError('invalid', `${volume.name} was not copied: ${cause}. Try again.`);
  } finally {
    await endCopy(host, machine, volume);
  }
}

/** Cancels a copy of the volume, if there is one, and closes its file. A runner that was killed may have left one. */
export async function endCopy(host: LocalHost, machine: LocalMachine, volume: LocalVolume): Promise<void> {
  const id = copyIdOf(volume);
  // QEMU refuses each of these if there is nothing for it to do.
  const ifDue = (command: string, args: object): Promise<unknown> =>
    monitor(host, machine, command, args).catch((error: unknown) => {
      if (!(error instanceof MonitorRefusal)) throw error;
    });
  await ifDue('job-cancel', { id });
  if (await endedJob(host, machine, id)) await ifDue('job-dismiss', { id });
  await ifDue('blockdev-del', { 'node-name': id });
}

function endedJob(host: LocalHost, machine: LocalMachine, id: string, signal?: AbortSignal): Promise<Job | undefined> {
  const look = async (): Promise<Job | undefined> =>
    z
      .array(jobSchema)
      .parse((await monitor(host, machine, 'query-jobs')) ?? [])
      .find((job) => job.id === id);
  return poll(
    { clock: systemClock, signal, pauseMs: exponential(20, 1000) },
    look,
    (job) => !job || job.status === 'concluded',
  );
}
