import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { type Clock, systemClock } from '../../base/clock.ts';
import { inheritable } from '../../base/environment.ts';
import { messageOf, MusterError } from '../../base/errors.ts';
import { formatDuration } from '../../base/wording.ts';
import type { JournalWriter } from '../../store/journal.ts';
import { Store } from '../../store/store.ts';
import { Clouds, isSameCloud } from '../clouds.ts';
import { pricerFlag, servePricer } from '../cost/prices/pricer.ts';
import { runOperation } from './operation.ts';
import type { Halt } from './run-result.ts';
import { type RunnerInput, runnerInputSchema } from './runner-input.ts';

// Both ends of the hand-over from a front end to the process that runs an operation. The runner inherits the
// cluster's lock as descriptor 3 and the journal as 4, and begins when its standard input, which carries a
// parcel, closes.

const journalFd = 4;
const watchFlag = '--watch';
const stopPollMs = 100;

export interface Handover {
  id: string;
  actor: string;
  approver: string | undefined;
  timeoutMs: number;
  maxConcurrentRequests: number | undefined;
  lockFd: number;
  journal: JournalWriter;
  runnerInput: RunnerInput;
}

/** `script` must call `serveOperation` with its arguments, and then exit. */
export async function spawnRunner(
  script: string,
  home: string,
  { id, actor, approver, timeoutMs, maxConcurrentRequests, lockFd, journal, runnerInput }: Handover,
): Promise<void> {
  const env = inheritable(process.env);
  const child = spawn(process.execPath, [script, home, id, String(timeoutMs), String(maxConcurrentRequests ?? '')], {
    detached: true,
    env,
    stdio: ['pipe', 'ignore', 'ignore', lockFd, journal.fd],
  });
  try {
    await once(child, 'spawn');
    journal.append({ type: 'started', pid: child.pid ?? 0, actor, approver });
    // A runner that does not get all of the parcel makes its own listing, and deploys nothing.
    if (child.stdin)
      await finished(child.stdin.end(JSON.stringify(runnerInput)), { readable: false }).catch(() => undefined);
  } catch (error) {
    child.kill('SIGKILL');
    throw new MusterError(
      'internal',
      `Could not start operation ${id}: ${messageOf(error)}. Try \`muster resume ${id}\`.`,
    );
  } finally {
    child.stdin?.destroy();
    child.unref();
  }
}

export async function serveOperation(args: string[]): Promise<void> {
  const script = process.argv[1] ?? '';
  if (args[0] === watchFlag)
    return (await import('../../features/images/watcher.ts')).serveWatcher(script, args.slice(1));
  if (args[0] === pricerFlag) return servePricer(args[1] ?? '');
  const [home = '', id = '', timeoutMs = '', cap = ''] = args;
  const signalled = new Promise<Halt>((resolve) => {
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.on(name, () => resolve({ state: 'interrupted', message: `stopped by ${name}.` }));
  });
  const crashed = new Promise<never>((_, reject) => process.on('uncaughtException', reject));
  const runnerInput = runnerInputSchema.safeParse(await json(process.stdin).catch(() => null)).data;

  const store = new Store(home, systemClock);
  const journal = store.journalWriter(id, journalFd);
  const halted = Promise.race([signalled, askedToStop(store, id, Number(timeoutMs), systemClock)]);
  const context = { home, clock: systemClock, maxConcurrentRequests: Number(cap) || undefined };
  const clouds = new Clouds(context, () => runnerInput?.cloudSecret);
  const linked = runnerInput?.linkedClouds ?? [];
  const otherClouds = new Clouds(context, (other) => linked.find(({ cloud }) => isSameCloud(cloud, other))?.secret);
  const guard = async (): Promise<() => void> =>
    (await import('../../features/images/watcher.ts')).startWatcher([script, watchFlag, home, id], runnerInput);
  await runOperation(
    { store, clouds, otherClouds, clock: systemClock },
    { id, journal, halted, crashed, runnerInput, guard },
  );
}

async function askedToStop(store: Store, id: string, timeoutMs: number, clock: Clock): Promise<Halt> {
  for (const deadline = clock.now() + timeoutMs; clock.now() < deadline; await clock.sleep(stopPollMs)) {
    const request = store.stopRequests.get(id);
    if (request)
      return {
        state: request.state,
        message: `${request.state} by ${request.actor}. What the cloud had accepted goes on.`,
      };
  }
  return { state: 'failed', message: `timed out after ${formatDuration(timeoutMs)}. Allow longer with --timeout.` };
}
