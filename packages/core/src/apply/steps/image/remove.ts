import { unlessAborted } from '../../../base/promises.ts';
import { nameInUse } from '../../../images/names.ts';
import { requireNoUsers } from '../../../images/users.ts';
import type { StepOf } from '../../../model/plan.ts';
import type { Run } from '../../run.ts';
import { asTask, watchOf } from '../followed.ts';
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
