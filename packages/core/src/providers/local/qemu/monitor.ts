import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createConnection, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { systemClock } from '../../../base/clock.ts';
import { codeOf, messageOf, MusterError } from '../../../base/errors.ts';
import { exponential, poll } from '../../../base/retry.ts';
import type { LocalHost } from '../host.ts';
import { files, isRunning, keyOf } from '../machines.ts';
import type { LocalMachine } from '../records.ts';

const silenceMs = 60_000;

/** An event or the greeting has no `id`. */
const messageSchema = z.object({
  id: z.string().optional(),
  return: z.unknown().optional(),
  error: z.object({ desc: z.string() }).optional(),
});

/** QEMU has understood a command, and has not carried it out. */
export class MonitorRefusal extends MusterError {}

/** Runs one command of QMP, QEMU's control protocol. Undefined if the machine is not running, or stops meanwhile. */
export async function monitor(
  host: LocalHost,
  machine: LocalMachine,
  command: string,
  args: object = {},
): Promise<unknown> {
  let cause = 'it closed the connection';
  const ask = async (): Promise<{ value: unknown } | undefined> => {
    if (!(await isRunning(host, machine))) return { value: undefined };
    return exchange(host.path(keyOf(machine)), command, args).catch((error: unknown) => {
      if (error instanceof MonitorRefusal) throw error;
      cause = codeOf(error) ?? messageOf(error);
      // QEMU runs for a moment before it listens, and for a moment after.
      if (/^(ENOENT|ECONNREFUSED|ECONNRESET|EPIPE|EAGAIN)$/.test(cause)) return undefined;
      throw silent(host, machine, cause);
    });
  };
  const answer = await poll({ clock: systemClock, pauseMs: exponential(10, 500), limitMs: silenceMs }, ask, Boolean);
  if (!answer) throw silent(host, machine, cause);
  return answer.value;
}

function silent(host: LocalHost, machine: LocalMachine, cause: string): MusterError {
  const fix = `Run this as the user who started it, or end the QEMU process that is named ${machine.id}.`;
  return new MusterError('invalid', `The QEMU in ${host.path(keyOf(machine))} does not answer (${cause}). ${fix}`);
}

/** QEMU serves one client at a time, so each command has a connection of its own. */
async function exchange(folder: string, command: string, args: object): Promise<{ value: unknown } | undefined> {
  const socket = await connect(folder);
  try {
    socket.setTimeout(silenceMs, () => socket.destroy(new Error('it timed out')));
    const requests = [{ execute: 'qmp_capabilities' }, { execute: command, arguments: args, id: command }];
    socket.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
    for await (const line of createInterface({ input: socket })) {
      const { id, return: value, error } = messageSchema.parse(JSON.parse(line));
      if (id !== command) continue;
      if (error) throw new MonitorRefusal('invalid', `QEMU refuses ${command}: ${error.desc}.`);
      return { value };
    }
    return undefined;
  } finally {
    socket.destroy();
  }
}

/** A socket's path holds about 100 bytes, so it is dialled through a short link. */
async function connect(folder: string): Promise<Socket> {
  const short = mkdtempSync('/tmp/muster-');
  try {
    symlinkSync(folder, `${short}/machine`);
    const socket = createConnection(`${short}/machine/${files.monitor}`);
    await once(socket, 'connect');
    return socket;
  } finally {
    rmSync(short, { recursive: true });
  }
}
