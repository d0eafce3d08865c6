import type { Editing } from '../../../cloud/editing.ts';
import { type Cluster, type Resolution, withImagesPinned } from '../../../model/cluster.ts';

/** The ids of the prebuilt images that new nodes start from, by pool. */
export function imagesInUse({ resolution }: Cluster): Map<string, string> {
  return new Map(resolution.pools.flatMap(({ name, image, base }) => (base === undefined ? [] : [[name, image]])));
}

/** Gives these pools these images, and the others their own. The cloud is asked, since an image decides how a node boots. */
export async function resolveWith(
  editing: Editing,
  cluster: Cluster,
  images: ReadonlyMap<string, string>,
): Promise<Resolution> {
  const pinned = withImagesPinned(cluster.template, cluster);
  const pools = pinned.pools.map((pool) => ({ ...pool, image: images.get(pool.name) ?? pool.image }));
  const { resolution } = await editing.revise(cluster, { ...pinned, pools });
  const bases = new Map(pinned.pools.map(({ name, image }) => [name, image]));
  return {
    ...resolution,
    pools: resolution.pools.map((pool) => (images.has(pool.name) ? { ...pool, base: bases.get(pool.name) } : pool)),
  };
}
