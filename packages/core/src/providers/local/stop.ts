import * as z from 'zod';
import { minuteMs, systemClock } from '../../base/clock.ts';
import { MusterError } from '../../base/errors.ts';
import { exponential, poll, retry } from '../../base/retry.ts';
import type { LocalHost } from './host.ts';
import { files, isRunning, keyOf } from './machines.ts';
import { monitor, MonitorRefusal } from './qemu/monitor.ts';
import type { LocalMachine } from './records.ts';

const shutdownMinutes = 4;

const statusSchema = z.object({ running: z.boolean() }).optional();

/** Returns a warning if the guest did not shut down by itself. */
export async function powerOff(host: LocalHost, machine: LocalMachine): Promise<string | undefined> {
  const lock = await host.backend.lock(keyOf(machine, files.stopping), 1000, 'quick');
  try {
    const warning = await shutDown(host, machine);
    await cutPower(host, machine);
    return warning;
  } finally {
    await lock?.release();
  }
}

/** Its QEMU runs throughout, so a reboot that is broken off can be asked for again. Returns a warning as `powerOff` does. */
export async function reboot(host: LocalHost, machine: LocalMachine): Promise<string | undefined> {
  await monitor(host, machine, 'set-action', { shutdown: 'pause' });
  const warning = await shutDown(host, machine);
  await monitor(host, machine, 'set-action', { shutdown: 'poweroff' });
  await monitor(host, machine, 'system_reset');
  // QEMU resets a moment after it has answered.
  const resumed = await retry(
    { clock: systemClock, pauseMs: 50, attempts: 100 },
    () => monitor(host, machine, 'cont'),
    (error) => error instanceof MonitorRefusal,
  );
  if (resumed === undefined) throw new MusterError('conflict', `${machine.id} is not running. Power it on instead.`);
  return warning;
}

/** Presses the power button until the guest has halted, since one that is still booting misses a press. */
async function shutDown(host: LocalHost, machine: LocalMachine): Promise<string | undefined> {
  const press = async (): Promise<boolean> => {
    await monitor(host, machine, 'system_powerdown');
    return !statusSchema.parse(await monitor(host, machine, 'query-status'))?.running;
  };
  const policy = { clock: systemClock, pauseMs: exponential(50, 1000), limitMs: shutdownMinutes * minuteMs };
  if (await poll(policy, press, Boolean)) return undefined;
  return `${machine.id} did not shut down within ${shutdownMinutes} minutes, so its power was cut.`;
}

export async function cutPower(host: LocalHost, machine: LocalMachine): Promise<void> {
  await monitor(host, machine, 'quit');
  const hasEnded = async (): Promise<boolean> => !(await isRunning(host, machine));
  if (!(await poll({ clock: systemClock, pauseMs: exponential(10, 500), limitMs: minuteMs }, hasEnded, Boolean)))
    throw new MusterError('conflict', `The QEMU process that is named ${machine.id} does not end. Try again.`);
}
