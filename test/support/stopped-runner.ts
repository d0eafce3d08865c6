import { closeSync } from 'node:fs';
import { systemClock } from '../../packages/core/src/base/clock.ts';
import { Folder } from '../../packages/core/src/store/folder.ts';
import { acquire } from '../../packages/core/src/store/lock.ts';
import type { Sandbox } from './sandbox.ts';

/**
 * Sends SIGSTOP to the runner of the operation that `start` begins on the cloud of `demoConfig`. That cloud is locked
 * meanwhile, so however slow the test is, the runner has neither ended nor is stopped with the lock in its hands.
 */
export async function stoppedRunner(
  user: Sandbox,
  start: () => Promise<unknown>,
): Promise<{ id: string; pid: number }> {
  const lock = await acquire(new Folder(user.home, 'simulated', 'sim'), 'lock', 0, 30_000, systemClock);
  try {
    await start();
    const { id, pid } = (await user.json('ops')).operations.find(({ state }: any) => state === 'running');
    process.kill(pid, 'SIGSTOP');
    return { id, pid };
  } finally {
    closeSync(lock!);
  }
}
