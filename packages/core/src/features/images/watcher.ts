import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { inheritable } from '../../base/environment.ts';
import { Clouds } from '../../engine/clouds.ts';
import { type RunnerInput, runnerInputSchema } from '../../engine/runner/runner-input.ts';
import { openSession, type Session } from '../../engine/session.ts';
import { abandonedBuilders, removeBuilder } from './builders.ts';
import { sweepScratch } from './scratch.ts';

// A runner that is killed can clear nothing away. So one that works on an image starts a second process, whose standard
// input it holds open. The kernel closes that when the runner ends, however it does.

const pausesMs = [500, 2000, 15_000, 60_000, 300_000, 900_000, 1_800_000];

/** Returns what dismisses the watcher. */
export async function startWatcher(args: string[], runnerInput?: RunnerInput): Promise<() => void> {
  const child = spawn(process.execPath, args, {
    detached: true,
    env: inheritable(process.env),
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(child, 'spawn');
  child.stdin.on('error', () => undefined).write(JSON.stringify({ cloudSecret: runnerInput?.cloudSecret }));
  return () => void child.kill();
}

export async function serveWatcher(script: string, [home = '', id = '']: string[]): Promise<void> {
  const { cloudSecret } = runnerInputSchema.safeParse(await json(process.stdin).catch(() => null)).data ?? {};
  const locations = { home, namedConfig: null, usualConfigs: [] };
  const plain = openSession({ actor: `watcher of ${id}`, locations, runnerScript: script });
  const session: Session = {
    ...plain,
    clouds: new Clouds({ home, clock: plain.clock }, () => cloudSecret),
    launchRunner: (handover) =>
      plain.launchRunner({ ...handover, runnerInput: { ...handover.runnerInput, cloudSecret } }),
  };
  await clearUpAfter(session, id);
}

/** Removes the builder and the scratch files of an operation whose runner has ended. */
export async function clearUpAfter(session: Session, id: string): Promise<void> {
  const { store, clock } = session;
  const name = store.clusterOf(id) ?? '';
  const builder = store.clusters.get(name)?.id;
  const isLeft = (): boolean => builder !== undefined && store.clusters.get(name)?.id === builder;
  for (const pauseMs of pausesMs) {
    // The first pause lets the kernel free the runner's locks.
    await clock.sleep(pauseMs);
    if (abandonedBuilders(store).includes(name)) {
      const removal = await removeBuilder(session, name).catch(() => null);
      if (removal !== null) while (store.isRunning(removal)) await clock.sleep(500);
    }
    if (pauseMs === pausesMs[0]) sweepScratch(store);
    if (!isLeft()) return;
  }
}
