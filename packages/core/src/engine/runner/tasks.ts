import type { NetworkWatch } from '../../cloud/contract.ts';
import { journalled, type Run } from './run.ts';

/** Shows one piece of work as a task. */
export async function asTask(run: Run, name: string, work: () => Promise<unknown>): Promise<void> {
  const progress = (done: number, failed: number): void =>
    run.record({ type: 'progress', task: { name, done, failed, total: 1 } });
  progress(0, 0);
  try {
    await work();
  } catch (error) {
    if (!run.signal.aborted) progress(0, 1);
    throw error;
  }
  progress(1, 0);
}

/** Runs one change of a stack as a task, and journals its events. */
export function followed(
  run: Run,
  action: 'prepare' | 'tearDown' | 'update' | 'deploy' | 'undeploy',
  name: string,
  change: (watch: NetworkWatch) => Promise<void>,
): Promise<void> {
  return asTask(run, name, () => journalled(run, { action }, () => change(watchOf(run)).then(() => [])));
}

export function watchOf({ signal, record }: Run): Required<NetworkWatch> {
  const shown = new Map<string, number>();
  return {
    signal,
    report: (event) => record({ type: 'stack', event }),
    warn: (message) => record({ type: 'warning', message }),
    showProgress(task, share) {
      const done = Math.floor(100 * share);
      if (shown.get(task) === done) return;
      shown.set(task, done);
      record({ type: 'progress', task: { name: `${task} (%)`, done, failed: 0, total: 100 } });
    },
  };
}
