import pLimit from 'p-limit';
import { messageOf, MusterError } from '../../base/errors.ts';
import { grouped } from '../../base/grouping.ts';
import { allEnded } from '../../base/promises.ts';
import { nodeName } from '../../model/names.ts';
import { machinesByName } from '../../model/node.ts';
import type { StepOf } from '../../model/plan.ts';
import { remaining } from '../../model/volume.ts';
import { census } from '../census.ts';
import { byId } from '../lookout.ts';
import type { Run } from '../run.ts';
import { Tally } from '../tally.ts';
import { nameTaken, VolumeDesk } from '../volume-desk.ts';

const atOnce = 16;

/** Tallies each volume, which stands where a node does in other steps. Those of one `lane` go one after another. */
async function forEach<T extends { name: string }>(
  run: Run,
  goal: { name: string; shortfall: string },
  volumes: readonly T[],
  { lane, work }: { lane: (volume: T) => string; work: (volume: T) => Promise<void> },
): Promise<Tally> {
  const tally = new Tally({ ...goal, total: volumes.length, tolerated: 0 }, run.record);
  const lanes = grouped(volumes, lane);
  const limit = pLimit(atOnce);
  const serve = async (queue: T[]): Promise<void> => {
    for (const volume of queue) {
      try {
        await work(volume);
        tally.succeed();
      } catch (error) {
        run.signal.throwIfAborted();
        tally.fail({ pool: 'volumes', number: 0, name: volume.name }, messageOf(error));
      }
      tally.flush();
    }
  };
  await allEnded([...lanes.values()].map((queue) => limit(serve, queue)));
  return tally;
}

export async function equip(run: Run, step: StepOf<'equip'>): Promise<Tally> {
  const desk = await VolumeDesk.open(run);
  const { volumes } = desk;
  const [listing, known] = [await census(run), await desk.list()];
  const [named, present] = [machinesByName(listing), byId(listing)];
  // A node that did not start has been reported, and gets its volumes when it does.
  const due = step.volumes.flatMap((fitting) => {
    const machine = named.get(nodeName(fitting.node.pool, fitting.node.number));
    return machine && (machine.state === 'running' || machine.state === 'stopped')
      ? [{ ...fitting, machineId: machine.id }]
      : [];
  });
  const owner = { id: run.cluster.id, name: run.cluster.name };
  const done: string[] = [];
  const work = async (fitting: (typeof due)[number]): Promise<void> => {
    const { key, create, machineId, device, former } = fitting;
    const twin = create && (await desk.twinOf(fitting, known));
    // A node that was to be rebuilt, and was kept, still has its scratch volume.
    if (twin?.machineId === machineId) return;
    if (twin) throw nameTaken(fitting);
    let volume = create ? await desk.create(fitting, create) : (known.get(key) ?? (await desk.find(fitting)));
    desk.requireUntaken(volume);
    if (volume.clusterId !== owner.id && !run.store.hasHeld(volume.clusterId))
      throw new MusterError('conflict', "It belongs to another store's cluster, and was left alone.");
    const holder = volume.machineId;
    if (holder !== null && holder !== machineId) {
      // The cloud may be slow to take it off the node's former machine.
      if (holder !== former || (present.get(holder)?.state ?? 'gone') !== 'gone')
        throw new MusterError(
          'conflict',
          `It has been attached to ${holder} since this was planned, and was left alone.`,
        );
      await desk.call('detach', fitting, (watch) => volumes.detach(volume, watch));
      volume = await desk.find(fitting);
    }
    if (volume.clusterId !== owner.id) {
      // It was kept as data, whatever its tag says.
      const change = remaining(volume, { owner, scratch: false });
      await desk.call('change', fitting, (watch) => volumes.change(volume, change, watch));
      volume = await desk.find(fitting);
    }
    await desk.attach(volume, machineId, device, fitting);
    done.push(key);
  };
  try {
    const goal = { name: 'attach volumes', shortfall: 'volumes were not attached' };
    return await forEach(run, goal, due, { lane: ({ machineId }) => machineId, work });
  } finally {
    desk.noteAway(done, null);
  }
}

export async function discard(run: Run, step: StepOf<'discard'>): Promise<Tally> {
  const desk = await VolumeDesk.open(run);
  const present = byId(step.volumes.some(({ machineId }) => machineId !== null) ? await census(run) : []);
  // A node that was kept keeps its volumes.
  const due = step.volumes.filter(({ machineId }) => (present.get(machineId ?? '')?.state ?? 'gone') === 'gone');
  const known = await desk.list();
  const work = async (doomed: (typeof due)[number]): Promise<void> => {
    const volume = known.get(doomed.key);
    if (!volume) return;
    if (doomed.ifScratch && !volume.scratch)
      return run.record({
        type: 'warning',
        message: `${doomed.name} has become data since this was planned, and is kept.`,
      });
    if (volume.clusterId !== run.cluster.id || (volume.machineId !== null && volume.machineId !== doomed.machineId))
      throw new MusterError(
        'conflict',
        'It has been attached or taken over since this was planned, and was left alone.',
      );
    if (volume.machineId !== null) await desk.call('detach', doomed, (watch) => desk.volumes.detach(volume, watch));
    await desk.call('delete', doomed, (watch) => desk.volumes.remove(volume, watch));
    run.meter.seeVolume(volume.key, null);
  };
  return forEach(run, { name: 'delete volumes', shortfall: 'volumes were not deleted' }, due, {
    lane: ({ key }) => key,
    work,
  });
}
