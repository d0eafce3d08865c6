import { unlessAborted } from '../../../base/promises.ts';
import { editingOf } from '../../../engine/clouds.ts';
import { inResolutionTurn } from '../../../engine/runner/resolution-turn.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { isLeaving } from '../../../model/inventory.ts';
import type { PoolImage } from '../schemas.ts';
import { lookFor } from '../steps/call.ts';
import { imagesInUse, resolveWith } from './resolution.ts';

/** Has a pool start its new nodes from its image. Returns false if the cloud has no such image that is ready. */
export async function useImage(run: Run, { pool, image }: PoolImage): Promise<boolean> {
  const { own } = await lookFor(run, image);
  if (own?.state !== 'ready') return false;
  await inResolutionTurn(run, () => recordImage(run, pool, own.id));
  return true;
}

async function recordImage(run: Run, name: string, imageId: string): Promise<void> {
  const inUse = imagesInUse(run.cluster);
  if (inUse.get(name) === imageId) return;

  const editing = await editingOf(run.provider, run.cluster.cloud);
  const resolution = await unlessAborted(resolveWith(editing, run.cluster, inUse.set(name, imageId)), run.signal);
  const machines = (await settledListing(run)).filter((machine) => machine.pool === name && !isLeaving(machine));
  await updateRecord(run, (record) => {
    // The machines that are there already must not skip the installs of an image that they did not start from.
    const { earlier = [], template } = record;
    const known = new Set(earlier.flatMap(({ ids }) => ids));
    const ids = machines.flatMap(({ id }) => (known.has(id) ? [] : id));
    const pool = template.pools.find((one) => one.name === name);
    return { ...record, resolution, ...(pool && ids.length > 0 && { earlier: [...earlier, { pool, ids }] }) };
  });
}
