import type { Clock } from '../base/clock.ts';
import { MusterError } from '../base/errors.ts';
import { exponential } from '../base/retry.ts';
import { formatDuration } from '../base/wording.ts';
import type { Node } from '../model/node.ts';
import type { RemoteResult } from './contract.ts';
import { PermanentError } from './failure.ts';

/** `--wait` would hold a connection for each node. On some systems only root may ask. */
const askProgram =
  'command -v cloud-init >/dev/null || { echo status: disabled; exit; }; said=$(cloud-init status 2>&1); code=$?; ' +
  'case $said in *status:*) echo "$said"; exit $code;; esac; sudo -n cloud-init status';

/**
 * A script that reports as `cloud-init status` does, after waiting that long for a run to end. The program takes
 * seconds to start on a small machine, so it is asked only if its files show anything but a clean end.
 */
export function cloudInitScript(seconds: number): string {
  return (
    `cd /; files=/run/cloud-init; left=${seconds * 5}; ` +
    'while [ -e $files/status.json ] && [ ! -e $files/result.json ] && [ $((left -= 1)) -ge 0 ]; do sleep 0.2; done; ' +
    'if [ -e $files/result.json ]; then grep -Eqs "errors.: [[{]$" $files/status.json; ' +
    `if [ $? = 1 ]; then echo status: done; exit 0; fi; fi; ${askProgram}`
  );
}

/** What cloud-init has said of its run, if anything. */
function statusOf({ stdout }: RemoteResult): string | undefined {
  return /^status: (.*\S)/m.exec(stdout)?.[1];
}

/** Whether `untilReady` asks again after this answer, unless it has waited long enough. */
export function isUnfinished(answer: RemoteResult): boolean {
  return /^not |running/.test(statusOf(answer) ?? '');
}

/** cloud-init puts the key in place early, so a longer refusal, or one by an old machine, will not end. */
const refusalGraceMs = 300_000;
const newMachineMs = 1_800_000;
/** It starts before sshd, so if it has not started by then it is only installed. */
const startGraceMs = 30_000;

const backOff = exponential(500, 5000, 1.5);
const seeCloudInit = 'See `sudo cloud-init status --long` there.';

export interface ReadinessCheck {
  node: Node;
  clock: Clock;
  signal: AbortSignal;
  waitMs: number;
  /** When the wait began, if before this call. */
  since?: number | undefined;
  /** Runs `cloudInitScript` on the node. */
  ask: () => Promise<RemoteResult>;
}

/** Asks until the node answers and cloud-init has ended. Returns a warning, if there is one. */
export async function untilReady({ node, clock, signal, waitMs, since, ask }: ReadinessCheck): Promise<string | null> {
  const began = since ?? clock.now();
  let answeredAt: number | undefined;
  let refusedAt: number | undefined;
  for (let round = 0; ; round++) {
    let lastError = new MusterError('unavailable', `cloud-init is still running. ${seeCloudInit}`);
    try {
      const answer = await ask();
      answeredAt ??= clock.now();
      const [{ code }, status] = [answer, statusOf(answer)];
      if (status === undefined && code === 255) throw new MusterError('unavailable', 'The connection was lost.');
      if (status === undefined) return `cloud-init did not report whether it has finished. ${seeCloudInit}`;
      if (status.startsWith('not ') && clock.now() - answeredAt >= Math.min(startGraceMs, waitMs / 2)) return null;
      if (!isUnfinished(answer)) return warningOf(status, code);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof MusterError) || error instanceof PermanentError) throw error;
      if (error.kind === 'auth') {
        refusedAt ??= clock.now();
        if (clock.now() - refusedAt > refusalGraceMs || began - (node.createdAt ?? began) > newMachineMs) throw error;
      } else if (error.kind !== 'unavailable') throw error;
      lastError = error;
    }
    const leftMs = began + waitMs - clock.now();
    if (leftMs <= 0)
      throw new MusterError(lastError.kind, `Not ready after ${formatDuration(waitMs)}. ${lastError.message}`);
    await clock.sleep(Math.min(backOff(round), leftMs), signal);
  }
}

/** Since 23.4, cloud-init exits with 2 if it has ended but had errors that it could go on from. */
function warningOf(status: string, code: number): string | null {
  if (code === 2) return `cloud-init ended with warnings. ${seeCloudInit}`;
  return code !== 0 || status.includes('error') ? `cloud-init ended with errors. ${seeCloudInit}` : null;
}
