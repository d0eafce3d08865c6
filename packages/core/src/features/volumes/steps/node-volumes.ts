import pLimit from 'p-limit';
import { messageOf, MusterError } from '../../../base/errors.ts';
import { grouped } from '../../../base/grouping.ts';
import { allEnded } from '../../../base/promises.ts';
import { byId } from '../../../engine/runner/machine-poller.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { nodeName } from '../../../model/names.ts';
import { machinesByName } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { nameTaken, VolumeClient } from './client.ts';

const atOnce = 16;

/** Counts each volume, which stands where a node does in other steps. Those of one `lane` go one after another. */
async function forEach<T extends { name: string }>(
  run: Run,
  goal: { name: string; shortfall: string },
  volumes: readonly T[],
  { lane, work }: { lane: (volume: T) => string; work: (volume: T) => Promise<void> },
): Promise<ProgressCounter> {
  const counter = new ProgressCounter({ ...goal, total: volumes.length, tolerated: 0 }, run.record);
  const lanes = grouped(volumes, lane);
  const limit = pLimit(atOnce);
  const serve = async (queue: T[]): Promise<void> => {
    for (const volume of queue) {
      try {
        await work(volume);
        counter.succeed();
      } catch (error) {
        run.signal.throwIfAborted();
        counter.fail({ pool: 'volumes', number: 0, name: volume.name }, messageOf(error));
      }
      counter.flush();
    }
  };
  await allEnded([...lanes.values()].map((queue) => limit(serve, queue)));
  return counter;
}

export async function attachVolumes(run: Run, step: StepOf<'equip'>): Promise<ProgressCounter> {
  const client = await VolumeClient.open(run);
  const { volumes } = client;
  const [listing, known] = [await settledListing(run), await client.list()];
  const [named, present] = [machinesByName(listing), byId(listing)];
  // A node that did not start has been reported, and gets its volumes when it does.
  const due = step.volumes.flatMap((planned) => {
    const machine = named.get(nodeName(planned.node.pool, planned.node.number));
    if (machine?.state !== 'running' && machine?.state !== 'stopped') return [];
    // The plan could not know which zone the node would get.
    const create = planned.create?.zone && machine.zone ? { ...planned.create, zone: machine.zone } : planned.create;
    return [{ ...planned, create, machineId: machine.id }];
  });
  const done: string[] = [];
  const work = async (planned: (typeof due)[number]): Promise<void> => {
    const { key, create, machineId, device, former } = planned;
    const sameName = create && (await client.sameNameAs(planned, known));
    // A node that was to be rebuilt, and was kept, still has its scratch volume.
    if (sameName?.machineId === machineId) return;
    if (sameName) throw nameTaken(planned);
    let volume = create ? await client.create(planned, create) : (known.get(key) ?? (await client.find(planned)));
    await client.requireReusable(volume);
    const holder = volume.machineId;
    if (holder !== null && holder !== machineId) {
      // The cloud may be slow to take it off the node's former machine.
      if (holder !== former || (present.get(holder)?.state ?? 'gone') !== 'gone')
        throw new MusterError(
          'conflict',
          `It has been attached to ${holder} since this was planned, and was left alone.`,
        );
      await client.call('detach', planned, (watch) => volumes.detach(volume, watch));
      volume = await client.find(planned);
    }
    await client.attach(await client.takeOver(volume), machineId, device, planned);
    done.push(key);
  };
  try {
    const goal = { name: 'attach volumes', shortfall: 'volumes were not attached' };
    return await forEach(run, goal, due, { lane: ({ machineId }) => machineId, work });
  } finally {
    await client.noteAway(done, null);
  }
}

export async function discard(run: Run, step: StepOf<'discard'>): Promise<ProgressCounter> {
  const client = await VolumeClient.open(run);
  const present = byId(step.volumes.some(({ machineId }) => machineId !== null) ? await settledListing(run) : []);
  // A node that was kept keeps its volumes. One that a listing left out for a moment may be seen again as it is deleted.
  const due = step.volumes.filter(({ machineId }) =>
    ['gone', 'deleting'].includes(present.get(machineId ?? '')?.state ?? 'gone'),
  );
  const known = await client.list();
  const work = async (toDelete: (typeof due)[number]): Promise<void> => {
    const volume = known.get(toDelete.key);
    if (!volume) return;
    if (toDelete.ifScratch && !volume.scratch)
      return run.record({
        type: 'warning',
        message: `${toDelete.name} has become a data volume since this was planned, and is kept.`,
      });
    // A plan for a kept one has no facts to go stale.
    if (volume.name !== toDelete.name)
      throw new MusterError(
        'conflict',
        `It has been renamed ${volume.name} since this was planned, and was left alone.`,
      );
    if (volume.clusterId !== run.cluster.id || (volume.machineId !== null && volume.machineId !== toDelete.machineId))
      throw new MusterError(
        'conflict',
        'It has been attached or taken over since this was planned, and was left alone.',
      );
    if (volume.machineId !== null)
      await client.call('detach', toDelete, (watch) => client.volumes.detach(volume, watch));
    await client.call('delete', toDelete, (watch) => client.volumes.remove(volume, watch));
    run.meter.seeVolume(volume.key, null);
  };
  return forEach(run, { name: 'delete volumes', shortfall: 'volumes were not deleted' }, due, {
    lane: ({ key }) => key,
    work,
  });
}
