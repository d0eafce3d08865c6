import pLimit from 'p-limit';
import { allEnded } from '../../../base/promises.ts';
import { editingOf } from '../../../engine/clouds.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { followed } from '../../../engine/runner/tasks.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { nodesOf } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { mayHaveVolumes, type Volume, withStaleScratchTag } from '../../../model/volume.ts';
import { VolumeClient } from '../../volumes/index.ts';

const atOnce = 16;

export async function update(run: Run): Promise<void> {
  const editing = await editingOf(run.provider, run.cluster.cloud);
  await dropScratchTags(run);
  await followed(run, 'update', 'update network', (watch) => editing.update(run.cluster, watch));
  await run.meter.seeNetwork();
  await updateRecord(run, ({ updating: _, ...record }) => record);
}

/** Every store reads the tag, also one whose record still has the volume as scratch. */
async function dropScratchTags(run: Run): Promise<void> {
  if (!mayHaveVolumes(run.cluster) || !run.provider.volumes) return;
  const client = await VolumeClient.open(run);
  const tagged = [...(await client.list()).values()].filter(({ scratch }) => scratch);
  if (tagged.length === 0) return;
  const limit = pLimit(atOnce);
  const untag = (volume: Volume): Promise<void> =>
    client.call('change', volume, (watch) => client.volumes.change(volume, { scratch: false }, watch));
  await allEnded(
    withStaleScratchTag(run.cluster, tagged, await settledListing(run)).map((volume) => limit(untag, volume)),
  );
}

export async function retire(run: Run, { pools }: StepOf<'retire'>): Promise<void> {
  const inUse = new Set(nodesOf(run.cluster, await settledListing(run)).map(({ pool }) => pool));
  const stays = ({ name }: { name: string }): boolean => inUse.has(name) || !pools.includes(name);
  const trimmed = (record: Cluster): Cluster => ({
    ...record,
    template: { ...record.template, pools: record.template.pools.filter(stays) },
  });
  // What placed a pool's nodes can go only after them. The record follows, so that a crash repeats this.
  if (run.cluster.template.pools.some((pool) => pool.fabric && !stays(pool))) {
    const editing = await editingOf(run.provider, run.cluster.cloud);
    await followed(run, 'update', 'update network', (watch) => editing.update(trimmed(run.cluster), watch));
  }
  await updateRecord(run, trimmed);
}
