import { unlessAborted } from '../../base/promises.ts';
import { requireAccount } from '../../cloud/clouds.ts';
import { closeLedger } from '../../cost/ledger/ledger.ts';
import { scrubPlans } from '../../store/scrub.ts';
import { census } from '../census.ts';
import { drive } from '../drive.ts';
import type { Run } from '../run.ts';
import { Tally } from '../tally.ts';
import { followed } from './followed.ts';

export async function prepare(run: Run): Promise<void> {
  await followed(run, 'prepare', 'create network', (watch) => run.provider.prepare(run.cluster, watch));
  run.meter.seeNetwork();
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
  await followed(run, 'tearDown', 'delete network', (watch) => provider.tearDown(cluster, watch));
  closeLedger(run, cluster, 'destroyed');
  store.clusters.delete(cluster.name);
  store.leases.discard(cluster.id);
  scrubPlans(store, cluster);
  return undefined;
}
