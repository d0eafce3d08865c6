import type { NetworkWatch } from '../../providers/contract.ts';
import { journalled, type Run } from '../run.ts';

/** Runs one change of a stack as a task, and journals its events. */
export async function followed(
  run: Run,
  action: 'prepare' | 'tearDown' | 'update' | 'deploy' | 'undeploy',
  name: string,
  change: (watch: NetworkWatch) => Promise<void>,
): Promise<void> {
  const progress = (done: number, failed: number): void =>
    run.record({ type: 'progress', task: { name, done, failed, total: 1 } });
  progress(0, 0);
  try {
    await journalled(run, { action }, async () => {
      await change(watchOf(run));
      return [];
    });
  } catch (error) {
    if (!run.signal.aborted) progress(0, 1);
    throw error;
  }
  progress(1, 0);
}

export function watchOf({ signal, record }: Run): NetworkWatch {
  return {
    signal,
    report: (event) => record({ type: 'stack', event }),
    warn: (message) => record({ type: 'warning', message }),
  };
}
