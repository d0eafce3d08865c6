import type { StepOf } from '../../model/plan.ts';
import type { Run } from '../run.ts';
import { VolumeDesk } from '../volume-desk.ts';
import { asTask } from './followed.ts';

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
