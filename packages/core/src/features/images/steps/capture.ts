import { MusterError } from '../../../base/errors.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { settledListing, lostNodes } from '../../../engine/runner/settled-listing.ts';
import { asTask, watchOf } from '../../../engine/runner/tasks.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { imageCall, lookForRoom } from './call.ts';

export async function builderOf(run: Run): Promise<Node & { id: string }> {
  await lostNodes(
    run,
    run.cluster.template.pools.map(({ name }) => name),
  );
  const node = nodesOf(run.cluster, await settledListing(run)).find(({ stray }) => !stray);
  if (!node?.id || node.state === 'deleting' || node.state === 'failed')
    throw new MusterError('conflict', 'The builder has gone, or has failed.');
  return { ...node, id: node.id };
}

export function captureImage(run: Run, { image }: StepOf<'captureImage'>): Promise<void> {
  return asTask(run, `capture ${image.name}`, async () => {
    const { id } = await builderOf(run);
    const { imaging } = await lookForRoom(run, image);
    await imageCall(run, 'capture', image, () => imaging.capture(run.cluster, id, image, watchOf(run)));
  });
}
