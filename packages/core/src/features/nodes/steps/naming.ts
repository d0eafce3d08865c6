import { backlogOf, namingLockOf } from '../../../engine/naming/backlog.ts';
import { startNaming } from '../../../engine/naming/start.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { Plan, Step } from '../../../model/plan.ts';

// An operation's part in naming. The calls are made by another process, in `engine/naming`.

const lockPatienceMs = 200;

export async function addToBacklog({ provider, store, cluster, newToken }: Run): Promise<void> {
  if (!provider.label) return;
  await backlogOf(store)
    .put(cluster.id, { token: newToken() })
    .catch(() => undefined);
}

/** Setup may take long, so naming starts as soon as a launch is over, and not only at the operation's end. */
export async function nameAfterLaunch(run: Run, { stages }: Plan, stage: readonly Step[]): Promise<void> {
  const previous = stages[stages.findIndex((candidate) => candidate === stage) - 1];
  if (run.launchNamer && previous?.some(({ kind }) => kind === 'launch'))
    await startNaming(run.store, run.cluster, run.launchNamer);
}

/** A namer stops when it sees a rename. This waits for its calls in flight, which could land on top of the new name. */
export async function withNamingLock<T>({ provider, store, cluster, signal }: Run, work: () => Promise<T>): Promise<T> {
  if (!provider.label) return work();
  for (;;) {
    signal.throwIfAborted();
    const lock = await store.lockShared(namingLockOf(cluster), lockPatienceMs);
    if (lock) return work().finally(() => lock.release());
  }
}
