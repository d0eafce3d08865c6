import type { Run } from '../../../engine/runner/run.ts';
import { asTask } from '../../../engine/runner/tasks.ts';
import type { StepOf } from '../../../model/plan.ts';
import { VolumeClient } from './client.ts';

export function backUp(run: Run, step: StepOf<'backUp'>): Promise<void> {
  return asTask(run, `back up ${step.name}`, async () => {
    const client = await VolumeClient.open(run);
    const volume = await client.find(step);
    await client.call('back up', step, (watch) => client.volumes.backUp(volume, step.backup, watch));
  });
}

export function dropBackup(run: Run, step: StepOf<'dropBackup'>): Promise<void> {
  return asTask(run, `delete ${step.name}`, async () => {
    const client = await VolumeClient.open(run);
    const backup = await client.backup(step.key);
    if (backup) await client.call('delete', step, (watch) => client.volumes.removeBackup(backup, watch));
  });
}
