import { imagingOf } from '../../../engine/clouds.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import type { Session } from '../../../engine/session.ts';
import { isLeaving } from '../../../model/inventory.ts';
import type { Change, Draft, Step } from '../../../model/plan.ts';
import type { Prebuilt } from '../schemas.ts';
import { isPrebuiltFor } from './identity.ts';

function describeRemoval({ name }: Prebuilt): Change {
  return { effect: 'remove', subject: name, text: 'delete this prebuilt image, unless something else uses it' };
}

/** Ends a plan with the removal of those old images that it leaves with no machine. It asks no cloud, since ticks come here. */
export function withUnusedRemoved(draft: Draft, { inventory }: Facts, images: readonly Prebuilt[]): Draft {
  const removed = new Set(
    draft.stages.flat().flatMap((step) => (step.kind === 'remove' ? step.nodes.map(({ id }) => id) : [])),
  );
  const staying = new Set(inventory.machines.flatMap((one) => (isLeaving(one) || removed.has(one.id) ? [] : one.id)));
  const unused = images.filter(({ machines }) => machines?.every((id) => !staying.has(id)));
  if (unused.length === 0) return draft;
  return {
    ...draft,
    // A stage each, since each changes the record.
    stages: [...draft.stages, ...unused.map((image): Step[] => [{ kind: 'retirePrebuilt', image }])],
    changes: [...draft.changes, ...unused.map(describeRemoval)],
    result: withoutAlready(draft.result),
  };
}

/** The images go beside the network, so that a failure with one does not leave the other billed. */
export async function withAllRemoved(draft: Draft, { clouds }: Session): Promise<Draft> {
  const { cluster, stages } = draft;
  const recorded = cluster.prebuilt ?? [];
  const imaging = await imagingOf(await clouds.open(cluster.cloud), cluster.cloud);
  // A cluster must be destroyable even if its images cannot be listed.
  const listed = await imaging.list().catch(() => null);
  const found = (listed ?? [])
    .filter((image) => isPrebuiltFor(cluster, image) && !recorded.some(({ key }) => key === image.key))
    .map(({ key, name }): Prebuilt => ({ key, name, pool: null }));
  const images = [...recorded, ...found];
  const removals = images.map((image): Step => ({ kind: 'destroyPrebuilt', image }));
  const doubt = `The images of ${cluster.cloud.name} could not be listed. Look for any that is left with \`muster image ls\`.`;
  return {
    ...draft,
    stages: stages.map((stage) => (stage.some(({ kind }) => kind === 'tearDown') ? [...stage, ...removals] : stage)),
    changes: [...draft.changes, ...images.map(describeRemoval)],
    notes: [...draft.notes, ...(listed ? [] : [doubt])],
  };
}
