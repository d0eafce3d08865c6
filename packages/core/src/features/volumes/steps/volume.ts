import { messageOf, MusterError } from '../../../base/errors.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { asTask } from '../../../engine/runner/tasks.ts';
import type { StepOf } from '../../../model/plan.ts';
import { type Attachment, keysOf, type VolumeChange, whereIs } from '../../../model/volume-steps.ts';
import { remaining, type Volume } from '../../../model/volume.ts';
import { nameTaken, VolumeClient } from './client.ts';
import { remount, unmount } from './mounts.ts';

type Step = StepOf<'volume'>;

export function changeVolume(run: Run, step: Step): Promise<void> {
  return asTask(run, `volume ${step.name}`, async () => {
    const client = await VolumeClient.open(run);
    const { key, name, from, to, create } = step;
    if (create && (await client.sameNameAs(step))) throw nameTaken(step);
    const volume = create ? await client.create(step, create) : await client.find(step);
    await client.requireUntaken(volume);
    if (volume.machineId !== null && volume.machineId !== from?.machineId && volume.machineId !== to?.machineId)
      throw new MusterError(
        'conflict',
        `${name} has been attached to ${volume.machineId} since this was planned, and was left alone.`,
      );

    try {
      await alter(run, client, step, volume);
    } catch (error) {
      if (run.signal.aborted && from) await afterStop(run, step, from, client.begun);
      run.signal.throwIfAborted();
      throw from ? new Error(`${messageOf(error)}\n${await putBack(run, client, step, from)}`) : error;
    }
    await client.noteAway([key], null);
    if (step.unmount && from && to?.machineId === from.machineId) await remount(run, from);
  });
}

async function alter(run: Run, client: VolumeClient, step: Step, found: Volume): Promise<void> {
  const { volumes } = client;
  const { attachedOnly = [] } = volumes.traits;
  const { key, from, to, restore } = step;
  let volume = found;
  const then = async (work: Promise<void>): Promise<void> => {
    await work;
    volume = await client.find(step);
  };
  // Restoring a second time would undo whatever has been written since.
  const restores = restore !== undefined && !client.hasDone('restore', key);
  const isOffline =
    restores || keysOf(remaining(volume, step.change)).some((property) => !volumes.traits.online.includes(property));
  const isMisplaced = volume.machineId !== to?.machineId || (to.device !== null && to.device !== volume.device);

  if (volume.machineId !== null && (isOffline || isMisplaced)) {
    if (step.unmount && from?.machineId === volume.machineId && volume.state === 'attached')
      await unmount(run, volume, from);
    if (to && from?.node) await client.noteAway([key], { node: from.node, device: from.device });
    await then(client.call('detach', step, (watch) => volumes.detach(volume, watch)));
  }
  if (restores) {
    const backup = await client.requireBackup(restore.backup);
    await then(client.call('restore', step, (watch) => volumes.restore(volume, backup, restore.token, watch)));
  }
  // A change that an earlier run began may show before it has ended, so the provider is asked in any case.
  const change = async (onceAttached: boolean): Promise<void> => {
    const due = keysOf(step.change).filter((property) => attachedOnly.includes(property) === onceAttached);
    if (due.length === 0) return;
    const part: VolumeChange = Object.fromEntries(due.map((property) => [property, step.change[property]]));
    await then(client.call('change', step, (watch) => volumes.change(volume, part, watch)));
  };
  await change(false);
  if (to) await client.attach(volume, to.machineId, to.device, step);
  await change(true);
}

/** Waits for the call that was under way, by making it again, and then puts the volume back unless it has arrived. */
async function afterStop(run: Run, step: Step, from: Attachment, begun: VolumeClient['begun']): Promise<void> {
  const verbs = begun.map(({ verb }) => verb);
  if (!verbs.includes('detach') && !verbs.includes('attach') && !step.unmount) return;
  run.record({ type: 'warning', message: `Stopping after ${step.name} is attached again.` });
  const last = begun.at(-1);
  if (last && !last.ended)
    await run.cleanUp(async (late) => {
      await (await VolumeClient.open(late)).call(last.verb, step, last.send);
      return null;
    });
  await run.cleanUp(async (late) => putBack(late, await VolumeClient.open(late), step, from));
}

/** Says where the volume is after a failure. */
async function putBack(run: Run, client: VolumeClient, step: Step, from: Attachment): Promise<string> {
  try {
    const volume = await client.find(step);
    if (volume.machineId !== null && volume.machineId !== from.machineId) {
      const place = step.to?.machineId === volume.machineId ? whereIs(step.to) : volume.machineId;
      return `${step.name} is ${volume.state === 'attached' ? 'attached' : 'on its way'} to ${place}.`;
    }
    await client.attach(volume, from.machineId, from.device, step);
    await client.noteAway([step.key], null);
    if (step.unmount) await remount(run, from);
    return `${step.name} is attached to ${whereIs(from)}, as it was.`;
  } catch (error) {
    run.signal.throwIfAborted();
    return `${step.name} could not be attached to ${whereIs(from)} again. ${messageOf(error)}`;
  }
}
