import * as z from 'zod';
import type { Clock } from '../base/clock.ts';
import { MusterError } from '../base/errors.ts';
import { formatDuration, timeOfDay } from '../base/wording.ts';
import type { Backend, Lock } from './backend.ts';

/** Long enough for a runner that has just written its last line to exit. */
const exitMs = 300;

const holderSchema = z.object({ actor: z.string(), command: z.string(), operation: z.string(), since: z.number() });
export type Holder = z.infer<typeof holderSchema>;

/** Takes a cluster's lock and signs it, or says who has it. */
export async function lockCluster(backend: Backend, cluster: string, holder: Holder, clock: Clock): Promise<Lock> {
  const lock = await backend.lock(keyOf(cluster), exitMs, 'quick');
  if (!lock) throw busy(cluster, await holderOf(backend, cluster), clock.now());
  try {
    await lock.replace(JSON.stringify(holder));
  } catch (error) {
    await lock.release();
    throw error;
  }
  return lock;
}

/** Says who holds a cluster, without signing its lock. It needs no record, which may be damaged. */
export async function requireUnlocked(backend: Backend, cluster: string, clock: Clock): Promise<void> {
  for (const deadline = clock.now() + exitMs; await backend.isLocked(keyOf(cluster)); await clock.sleep(10)) {
    if (clock.now() >= deadline) throw busy(cluster, await holderOf(backend, cluster), clock.now());
  }
}

function keyOf(cluster: string): string {
  return `locks/${cluster}.lock`;
}

async function holderOf(backend: Backend, cluster: string): Promise<Holder | null> {
  try {
    return holderSchema.parse(JSON.parse(String(await backend.get(keyOf(cluster)))));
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
