import { closeSync, constants, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { tryLock } from 'fs-native-extensions';
import * as z from 'zod';
import type { Clock } from '../base/clock.ts';
import { MusterError } from '../base/errors.ts';
import { formatDuration, timeOfDay } from '../base/wording.ts';
import { type Folder, guarded, orAbsent } from './folder.ts';

// These locks belong to the open file, not to a process. The kernel frees one when its last descriptor closes, so it
// outlasts a sleep, ends with a crash, and passes to a child process with no moment in between.

/** Returns the descriptor that holds the lock, or null if someone else still held it after `patienceMs`. */
export async function acquire(
  folder: Folder,
  name: string,
  flags: number,
  patienceMs: number,
  clock: Clock,
): Promise<number | null> {
  const fd = folder.open(name, flags | constants.O_RDWR);
  const deadline = clock.now() + patienceMs;
  while (!guarded(folder.file(name), () => tryLock(fd))) {
    if (clock.now() >= deadline) {
      closeSync(fd);
      return null;
    }
    await clock.sleep(10);
  }
  return fd;
}

export function isHeld(file: string): boolean {
  const fd = orAbsent(file, () => openSync(file, 'r'));
  if (fd === null) return false;
  try {
    return !tryLock(fd, { shared: true });
  } finally {
    closeSync(fd);
  }
}

/** Long enough for a runner that has just written its last line to exit. */
const exitMs = 300;

const holderSchema = z.object({ actor: z.string(), command: z.string(), operation: z.string(), since: z.number() });
export type Holder = z.infer<typeof holderSchema>;

/** Takes a cluster's lock and signs it, or says who has it. */
export async function lockCluster(folder: Folder, cluster: string, holder: Holder, clock: Clock): Promise<number> {
  const name = `${cluster}.lock`;
  const fd = await acquire(folder, name, 0, exitMs, clock);
  if (fd === null) throw busy(cluster, readHolder(folder.file(name)), clock.now());
  try {
    guarded(folder.file(name), () => {
      ftruncateSync(fd);
      writeSync(fd, JSON.stringify(holder), 0);
    });
  } catch (error) {
    closeSync(fd);
    throw error;
  }
  return fd;
}

/** Says who holds a cluster, without signing its lock. It needs no record, which may be damaged. */
export async function requireUnlocked(folder: Folder, cluster: string, clock: Clock): Promise<void> {
  const file = folder.file(`${cluster}.lock`);
  for (const deadline = clock.now() + exitMs; isHeld(file); await clock.sleep(10)) {
    if (clock.now() >= deadline) throw busy(cluster, readHolder(file), clock.now());
  }
}

function readHolder(file: string): Holder | null {
  try {
    return holderSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return null;
  }
}

export function busy(cluster: string, holder: Holder | null, now: number): MusterError {
  if (!holder) return new MusterError('busy', `${cluster} is busy with another operation. See \`muster ops\`.`);
  const { actor, command, operation, since } = holder;
  return new MusterError(
    'busy',
    `${cluster} is busy: ${actor} has been running \`${command}\` since ${timeOfDay(since)} (${formatDuration(now - since)}).\n` +
      `Follow it with \`muster logs ${operation} -f\`, or stop it with \`muster cancel ${operation}\`.`,
  );
}
