import { MusterError } from '../../base/errors.ts';
import { listed } from '../../base/wording.ts';
import type { Imaging } from '../../cloud/imaging.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Image } from '../../model/image.ts';
import type { Store } from '../../store/store.ts';

/** The clusters that have a machine from an image, and those of `records` that would start one from it. */
export async function usersOf(imaging: Imaging, image: Image, records: readonly Cluster[]): Promise<string[]> {
  const id = image.id.toLowerCase();
  const recorded = records.filter(({ resolution }) => resolution.pools.some((pool) => pool.image.toLowerCase() === id));
  return [...new Set([...recorded.map(({ name }) => name), ...(await imaging.usersOf(image))])].toSorted();
}

/** A record that cannot be read may be that of a user, so it stops the removal too. */
export async function requireNoUsers(imaging: Imaging, image: Image, store: Store): Promise<void> {
  const records = await store.clusters.getMany();
  const users = await usersOf(imaging, image, records);
  if (users.length === 0) return;
  throw new MusterError(
    'refused',
    `The image ${image.name} is used by ${listed(users)}. Destroy ${users.length > 1 ? 'them' : 'it'} first, or change the pools' image with \`muster up --update\` and rebuild their nodes.`,
  );
}
