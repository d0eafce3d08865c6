import { MusterError } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import { requireAccount, volumesOf } from '../../../engine/clouds.ts';
import { rateOfItems } from '../../../engine/cost/estimate.ts';
import { itemsOf } from '../../../engine/cost/items.ts';
import { formerOf, noteFormer, recordKept } from '../../../engine/cost/ledger/kept.ts';
import { closeLedger } from '../../../engine/cost/ledger/ledger.ts';
import { pricesOf } from '../../../engine/cost/prices/lookup.ts';
import { describeRate } from '../../../engine/report/money.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { followed } from '../../../engine/runner/tasks.ts';
import { waitForState } from '../../../engine/runner/wait-for-state.ts';
import type { StepOf } from '../../../model/plan.ts';
import { mayHaveFilesystems, mayHaveVolumes } from '../../../model/volume.ts';
import type { WriterTags } from '../../../model/writer.ts';
import { scrubPlans } from '../../../store/scrub.ts';

export async function prepare(run: Run): Promise<void> {
  const create = (tags?: WriterTags): Promise<void> =>
    followed(run, 'prepare', 'create network', (watch) => run.provider.prepare(run.cluster, watch, tags));
  await (run.writerGuard ? run.writerGuard.preparing(create) : create());
  await run.meter.seeNetwork();
}

/** Returns a counter only if machines are left, in which case the network and the record stay. */
export async function tearDown(run: Run, step: StepOf<'tearDown'>): Promise<ProgressCounter | undefined> {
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
  try {
    // A builder's plan is older than its network, so it can name nothing in it.
    const added = cluster.builds ? (await provider.addedParts?.(cluster))?.map(({ id }) => id) : step.addedParts;
    await followed(run, 'tearDown', 'delete network', (watch) => provider.tearDown(cluster, watch, added));
  } catch (error) {
    throw await withRemainingRate(run, error);
  }
  await closeLedger(run, cluster, 'destroyed');
  if (mayHaveVolumes(cluster)) await countKeptVolumes(run);
  await store.clusters.delete(cluster.name);
  await store.leases.delete(cluster.id, 'quick');
  await scrubPlans(store, cluster);
  return undefined;
}

/** If they cannot be listed now, a later command finds out whether there are any. */
async function countKeptVolumes(run: Run): Promise<void> {
  const { cluster, provider, store, clock, signal } = run;
  if (!provider.volumes) return;
  const hasFilesystems = mayHaveFilesystems(cluster);
  const [former, listedAt] = [formerOf(cluster, hasFilesystems), clock.now()];
  const listing = volumesOf(provider, cluster.cloud, hasFilesystems).then((capability) => capability.list());
  const volumes = await unlessAborted(listing, signal).catch(() => null);
  await (volumes
    ? recordKept(run, former, { ...cluster, volumes, hasFilesystems, listedAt })
    : noteFormer(store, former));
}

/** A network that something blocks may stand for long, so its error says what it is still billed. */
async function withRemainingRate(run: Run, error: unknown): Promise<unknown> {
  const { cluster, provider, signal } = run;
  if (!(error instanceof MusterError) || (error.kind !== 'conflict' && error.kind !== 'auth')) return error;
  const networks = await unlessAborted(provider.networks(cluster), signal).catch(() => []);
  if (networks.length === 0) return error;
  await run.meter.see({ networks });
  const items = itemsOf(cluster, { machines: [], networks });
  if (items.length === 0 && !networks.some(({ natDeleted }) => natDeleted)) return error;
  const rate = describeRate(rateOfItems(items, [], await pricesOf(run, cluster.cloud)));
  const remaining =
    items.length > 0 ? `The network is still billed: ${rate}.` : 'What is left of the network is not billed.';
  return new MusterError(error.kind, `${error.message} ${remaining}`);
}
