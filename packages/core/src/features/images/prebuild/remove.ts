import { messageOf, MusterError } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import { listed } from '../../../base/wording.ts';
import type { Imaging } from '../../../cloud/imaging.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import { asTask, watchOf } from '../../../engine/runner/tasks.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Image } from '../../../model/image.ts';
import type { StepOf } from '../../../model/plan.ts';
import { removal } from '../names.ts';
import type { Prebuilt } from '../schemas.ts';
import { imageCall, lookFor } from '../steps/call.ts';
import { usersOf } from '../users.ts';

/** A failure is only reported: the nodes are as they were asked for, and the record keeps the image for another try. */
export async function retirePrebuilt(run: Run, { image }: StepOf<'retirePrebuilt'>): Promise<void> {
  try {
    const users = await removeIfUnused(run, image, () => true);
    if (users.length > 0) return void run.epilogue.set(image.key, describeKept(image, users));
  } catch (error) {
    if (run.signal.aborted) throw error;
    const advice = `\`muster up ${run.cluster.name}\` tries again.`;
    return void run.epilogue.set(image.key, `${describeFailure(image, error)}\n${advice}`);
  }
  await updateRecord(run, (record) => ({
    ...record,
    prebuilt: record.prebuilt?.filter(({ key }) => key !== image.key),
  }));
}

export async function destroyPrebuilt(run: Run, { image }: StepOf<'destroyPrebuilt'>): Promise<void> {
  const advice = `Remove it later with \`${removal(image.name, run.cluster.cloud)}\`.`;
  try {
    const users = await removeIfUnused(run, image, ({ id }) => id !== run.cluster.id);
    if (users.length > 0) run.epilogue.set(image.key, `${describeKept(image, users)} ${advice}`);
  } catch (error) {
    throw new MusterError('unavailable', `${describeFailure(image, error)}\n${advice}`);
  }
}

export function describeKept({ name }: Prebuilt, users: readonly string[]): string {
  return `The prebuilt image ${name} stays, since it is used by ${listed([...new Set(users)])}.`;
}

function describeFailure({ name }: Prebuilt, error: unknown): string {
  return `The prebuilt image ${name} could not be deleted, and may be billed. ${messageOf(error)}`;
}

/** Returns the clusters that keep the image. `counts` chooses the records that may. */
async function removeIfUnused(run: Run, image: Prebuilt, counts: (record: Cluster) => boolean): Promise<string[]> {
  let users: string[] = [];
  await asTask(run, `remove ${image.name} if unused`, async () => {
    const { imaging, own } = await lookFor(run, image);
    if (!own) return;
    users = await settledUsers(run, imaging, own, (await run.store.clusters.getMany()).filter(counts));
    if (users.length === 0) await imageCall(run, 'delete', own, () => imaging.remove(own, watchOf(run)));
  });
  return users.map((name) => (run.neighbours.sees(name) ? name : 'another cluster'));
}

/** A cloud may go on listing the machines that this operation has just removed. */
async function settledUsers(run: Run, imaging: Imaging, image: Image, records: Cluster[]): Promise<string[]> {
  const { clock, provider, signal, cluster } = run;
  for (const since = clock.now(); ; await clock.sleep(provider.traits.pollMs, signal)) {
    const users = await unlessAborted(usersOf(imaging, image, records), signal);
    if (users.join() !== cluster.name || clock.now() - since >= provider.traits.lagMs) return users;
  }
}
