import { systemClock } from '../../packages/core/src/base/clock.ts';
import { FolderBackend } from '../../packages/core/src/store/folder-backend.ts';
import type { Sandbox } from './sandbox.ts';

/**
 * Sends SIGSTOP to the runner of the operation that `start` begins on the cloud of `demoConfig`. That cloud is locked
 * meanwhile, so however slow the test is, the runner has neither ended nor is stopped with the lock in its hands.
 */
export async function stoppedRunner(
  user: Sandbox,
  start: () => Promise<unknown>,
): Promise<{ id: string; pid: number }> {
  const lock = await new FolderBackend(user.home, systemClock).lock('simulated/sim/lock', 30_000, 'quick');
  try {
    await start();
    const { id, pid } = (await user.json('ops')).operations.find(({ state }: any) => state === 'running');
    process.kill(pid, 'SIGSTOP');
    return { id, pid };
  } finally {
    await lock!.release();
  }
}
