import { requireAccount } from '../../providers/clouds.ts';
import { unlessAborted } from '../abandon.ts';
import { census } from '../census.ts';
import { drive } from '../drive.ts';
import { journalled, type Run } from '../run.ts';
import { Tally } from '../tally.ts';

export async function prepare(run: Run): Promise<void> {
  await changeNetwork(run, 'prepare', 'create network');
}

/** Returns a tally only if machines are left, in which case the network and the record stay. */
export async function tearDown(run: Run): Promise<Tally | undefined> {
  const { cluster, provider, store } = run;
  const [machines, account] = await Promise.all([census(run), unlessAborted(provider.identify(), run.signal)]);
  requireAccount(cluster, account);
  const late = machines.filter((machine) => machine.state !== 'gone');
  if (late.length > 0) {
    const tally = new Tally(
      { name: 'remove the rest', shortfall: 'further nodes were not removed', total: late.length, tolerated: null },
      run.record,
    );
    await drive(run, 'remove', late, tally);
    if (tally.failed > 0) return tally;
  }
  await changeNetwork(run, 'tearDown', 'delete network');
  store.clusters.delete(cluster.name);
  return undefined;
}

async function changeNetwork(run: Run, action: 'prepare' | 'tearDown', name: string): Promise<void> {
  const progress = (done: number, failed: number): void =>
    run.record({ type: 'progress', task: { name, done, failed, total: 1 } });
  progress(0, 0);
  try {
    await journalled(run, { action }, async () => {
      await run.provider[action](run.cluster, {
        signal: run.signal,
        report: (event) => run.record({ type: 'stack', event }),
        warn: (message) => run.record({ type: 'warning', message }),
      });
      return [];
    });
  } catch (error) {
    if (!run.signal.aborted) progress(0, 1);
    throw error;
  }
  progress(1, 0);
}
