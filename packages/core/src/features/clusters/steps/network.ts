import { unlessAborted } from '../../../base/promises.ts';
import { requireAccount } from '../../../engine/clouds.ts';
import { closeLedger } from '../../../engine/cost/ledger/ledger.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { followed } from '../../../engine/runner/tasks.ts';
import { waitForState } from '../../../engine/runner/wait-for-state.ts';
import { scrubPlans } from '../../../store/scrub.ts';

export async function prepare(run: Run): Promise<void> {
  await followed(run, 'prepare', 'create network', (watch) => run.provider.prepare(run.cluster, watch));
  await run.meter.seeNetwork();
}

/** Returns a counter only if machines are left, in which case the network and the record stay. */
export async function tearDown(run: Run): Promise<ProgressCounter | undefined> {
  const { cluster, provider, store } = run;
  const [machines, account] = await Promise.all([settledListing(run), unlessAborted(provider.identify(), run.signal)]);
  requireAccount(cluster, account);
  const late = machines.filter((machine) => machine.state !== 'gone');
  if (late.length > 0) {
    const counter = new ProgressCounter(
      { name: 'remove the rest', shortfall: 'further nodes were not removed', total: late.length, tolerated: null },
      run.record,
    );
    await waitForState(run, 'remove', late, counter);
    if (counter.failed > 0) return counter;
  }
  await followed(run, 'tearDown', 'delete network', (watch) => provider.tearDown(cluster, watch));
  await closeLedger(run, cluster, 'destroyed');
  await store.clusters.delete(cluster.name);
  await store.leases.delete(cluster.id, 'quick');
  await scrubPlans(store, cluster);
  return undefined;
}
