import { quote } from 'shlex';
import { messageOf, MusterError } from '../../model/errors.ts';
import { nameOf } from '../../model/names.ts';
import type { StepOf } from '../../model/plan.ts';
import { nodesOf } from '../../model/view.ts';
import { remaining, type Volume } from '../../model/volume.ts';
import type { Berth, VolumeChange } from '../../model/volume-steps.ts';
import { keysOf } from '../../plan/volume.ts';
import { census } from '../census.ts';
import type { Run } from '../run.ts';
import { VolumeDesk } from '../volume-desk.ts';
import { asTask } from './followed.ts';

type Step = StepOf<'volume'>;

const whereIs = ({ node, machineId }: Berth): string => (node ? nameOf(node) : machineId);

export function changeVolume(run: Run, step: Step): Promise<void> {
  return asTask(run, `volume ${step.name}`, async () => {
    const desk = await VolumeDesk.open(run);
    const { key, name, from, to, create } = step;
    if (create) {
      const twin = [...(await desk.list()).values()].find(
        (other) => other.clusterId === run.cluster.id && other.name === name && other.key !== key,
      );
      if (twin) throw new MusterError('conflict', `Another volume named ${name} has been made since this was planned.`);
    }
    const volume = create ? await desk.create(step, create) : await desk.find(step);
    if (volume.machineId !== null && volume.machineId !== from?.machineId && volume.machineId !== to?.machineId)
      throw new MusterError(
        'conflict',
        `${name} has been attached to ${volume.machineId} since this was planned, and was left alone.`,
      );

    try {
      await alter(run, desk, step, volume);
    } catch (error) {
      run.signal.throwIfAborted();
      throw from ? new Error(`${messageOf(error)}\n${await putBack(run, desk, step, from)}`) : error;
    }
    desk.noteAway([key], null);
    if (step.unmount && from && to?.machineId === from.machineId) await remount(run, from);
  });
}

async function alter(run: Run, desk: VolumeDesk, step: Step, found: Volume): Promise<void> {
  const { volumes } = desk;
  const { attachedOnly = [] } = volumes.traits;
  const { key, from, to, restore } = step;
  let volume = found;
  const then = async (work: Promise<void>): Promise<void> => {
    await work;
    volume = await desk.find(step);
  };
  // Restoring a second time would undo whatever has been written since.
  const restores = restore !== undefined && !desk.hasDone('restore', key);
  const isOffline =
    restores || keysOf(remaining(volume, step.change)).some((property) => !volumes.traits.online.includes(property));
  const isMisplaced = volume.machineId !== to?.machineId || (to.device !== null && to.device !== volume.device);

  if (volume.machineId !== null && (isOffline || isMisplaced)) {
    if (step.unmount && from?.machineId === volume.machineId && volume.state === 'attached')
      await unmount(run, volume, from);
    if (to && from?.node) desk.noteAway([key], { node: from.node, device: from.device });
    await then(desk.call('detach', step, (watch) => volumes.detach(volume, watch)));
  }
  if (restores) {
    const backup = await desk.requireBackup(restore.backup);
    await then(desk.call('restore', step, (watch) => volumes.restore(volume, backup, restore.token, watch)));
  }
  // A change that an earlier run began may show before it has ended, so the provider is asked in any case.
  const change = async (onceAttached: boolean): Promise<void> => {
    const due = keysOf(step.change).filter((property) => attachedOnly.includes(property) === onceAttached);
    if (due.length === 0) return;
    const part: VolumeChange = Object.fromEntries(due.map((property) => [property, step.change[property]]));
    await then(desk.call('change', step, (watch) => volumes.change(volume, part, watch)));
  };
  await change(false);
  if (to) await desk.call('attach', step, (watch) => volumes.attach(volume, to.machineId, to.device, watch));
  await change(true);
}

/** Says where the volume is after a failure. */
async function putBack(run: Run, desk: VolumeDesk, step: Step, from: Berth): Promise<string> {
  try {
    const volume = await desk.find(step);
    if (volume.machineId !== null && volume.machineId !== from.machineId)
      return `${step.name} is on its way to ${volume.machineId}.`;
    await desk.call('attach', step, (watch) => desk.volumes.attach(volume, from.machineId, from.device, watch));
    desk.noteAway([step.key], null);
    if (step.unmount) await remount(run, from);
    return `${step.name} is attached to ${whereIs(from)}, as it was.`;
  } catch (error) {
    run.signal.throwIfAborted();
    return `${step.name} could not be attached to ${whereIs(from)} again. ${messageOf(error)}`;
  }
}

async function unmount(run: Run, { name, paths }: Volume, from: Berth): Promise<void> {
  // By its disk, so that a partition of it is found too.
  const script = `for path; do [ -b "$path" ] || continue; lsblk -nrpo NAME "$path" | while read -r part; do findmnt -nS "$part" >/dev/null || continue; umount -A "$part" || exit; done || exit; done`;
  const failure = await asRoot(run, from, ['sh', '-c', script, 'sh', ...paths]);
  if (failure !== null)
    throw new MusterError(
      'conflict',
      `${whereIs(from)} could not unmount ${name}: ${failure}\nEnd what uses it, or add --force.`,
    );
}

async function remount(run: Run, berth: Berth): Promise<void> {
  const failure = await asRoot(run, berth, ['sh', '-c', 'udevadm settle 2>/dev/null; mount -a']);
  if (failure !== null)
    run.record({ type: 'warning', message: `${whereIs(berth)} could not mount it again: ${failure}` });
}

/** Returns why it failed, or null. A node that is not running has nothing mounted. */
async function asRoot(run: Run, { machineId }: Berth, words: string[]): Promise<string | null> {
  const nodes = nodesOf(run.cluster, await census(run));
  const node = nodes.find(({ id, state }) => id === machineId && state === 'running');
  if (!node) return null;
  const command = `$([ "$(id -u)" = 0 ] || echo sudo -n) ${words.map(quote).join(' ')}`;
  return run
    .connect(nodes, async ({ reach }) => (await reach()).run(node, command, { signal: run.signal }))
    .then(({ code, stderr }) => (code === 0 ? null : stderr.trim() || `it ended with ${code}.`), messageOf);
}

export function backUp(run: Run, step: StepOf<'backUp'>): Promise<void> {
  return asTask(run, `back up ${step.name}`, async () => {
    const desk = await VolumeDesk.open(run);
    const volume = await desk.find(step);
    await desk.call('back up', step, (watch) => desk.volumes.backUp(volume, step.backup, watch));
  });
}

export function dropBackup(run: Run, step: StepOf<'dropBackup'>): Promise<void> {
  return asTask(run, `delete ${step.name}`, async () => {
    const desk = await VolumeDesk.open(run);
    const backup = await desk.backup(step.key);
    if (backup) await desk.call('delete', step, (watch) => desk.volumes.removeBackup(backup, watch));
  });
}
