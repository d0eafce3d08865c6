import { randomUUID } from 'node:crypto';
import type { Imaging } from '../../../cloud/imaging.ts';
import { imagingOf, isSameCloud } from '../../../engine/clouds.ts';
import { toProposal } from '../../../engine/plan/propose.ts';
import type { Session } from '../../../engine/session.ts';
import type { Proposal } from '../../../engine/start.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Image } from '../../../model/image.ts';
import type { Draft, Plan, Step } from '../../../model/plan.ts';
import type { Cloud } from '../../../model/template.ts';
import { recordOf } from '../../../model/unmanaged-cluster.ts';
import { lockNameOf, named, nameInUse } from '../names.ts';
import type { ImageJob } from '../plan/image.ts';

/** What there is under one name in one cloud. */
export interface ImageSite {
  imaging: Imaging;
  /** Stands in for a cluster in the plan. */
  cluster: Cluster;
  images: Image[];
  /** The plans of this store's operations on that name, the latest first. */
  earlier: Plan[];
}

export async function openSite({ clouds, store }: Session, cloud: Cloud, name: string): Promise<ImageSite> {
  const provider = await clouds.open(cloud);
  const imaging = await imagingOf(provider, cloud);
  const account = await provider.identify();
  const lock = lockNameOf(name, cloud, account);
  await store.requireUnlocked(lock);
  return {
    imaging,
    cluster: recordOf({ id: randomUUID(), name: lock, machines: [], networks: [] }, cloud, account, null),
    images: named(await imaging.list(), name),
    earlier: await store.plans.getMany(await store.operationIdsOf((cluster) => cluster === lock)),
  };
}

/** Carries on with the last operation on the name if it broke off, and `isSame` knows its step. Else `plan` starts anew. */
export async function proposeMaking(
  { store }: Session,
  { cluster, images, earlier }: ImageSite,
  wish: { name: string; baked: string[]; command: string; isSame?: (step: Step) => boolean },
  plan: (making: ImageJob) => Draft,
): Promise<Proposal> {
  const { name, baked, command, isSame = () => false } = wish;
  const [last] = earlier;
  const canGoOn =
    last?.image?.name === name &&
    (await store.operation(last.id))?.state !== 'succeeded' &&
    isSameCloud(last.cluster.cloud, cluster.cloud) &&
    last.stages.flat().some(isSame) &&
    images.every(({ key, state }) => key === last.image?.key && state !== 'failed');
  if (canGoOn) return { plan: last, resume: true };

  // What another store has begun may still be under way.
  const leftover = images.find(
    ({ key, state }) => state !== 'ready' && earlier.some(({ image }) => image?.key === key),
  );
  const obstacle = images.find((image) => image !== leftover);
  if (obstacle) throw nameInUse(obstacle, cluster.cloud);
  return toProposal(plan({ cluster, image: { key: randomUUID(), name, baked }, leftover }), command, null);
}
