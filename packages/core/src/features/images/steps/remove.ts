import { unlessAborted } from '../../../base/promises.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { asTask, watchOf } from '../../../engine/runner/tasks.ts';
import type { StepOf } from '../../../model/plan.ts';
import { nameInUse } from '../names.ts';
import { requireNoUsers } from '../users.ts';
import { imageCall, lookFor } from './call.ts';

export function removeImage(run: Run, { image, leftover }: StepOf<'removeImage'>): Promise<void> {
  return asTask(run, leftover ? 'delete what was left' : `delete ${image.name}`, async () => {
    const { imaging, own } = await lookFor(run, image);
    if (!own) return;
    if (leftover && own.state === 'ready') throw nameInUse(own, run.cluster.cloud);
    await unlessAborted(requireNoUsers(imaging, own, run.store), run.signal);
    await imageCall(run, 'delete', own, () => imaging.remove(own, watchOf(run)));
  });
}
