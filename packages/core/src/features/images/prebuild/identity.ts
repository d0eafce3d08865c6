import { createHash } from 'node:crypto';
import type { Cluster } from '../../../model/cluster.ts';
import type { NewImage } from '../../../model/image.ts';
import { holdsSecret } from '../../../model/secrets.ts';
import type { Pool } from '../../../model/template.ts';

// A prebuilt image's key is a UUID of version 8: a hash of what it is built from, and then one of its cluster's id. So
// the cloud alone tells whose it is and whether it is current, even after `adopt`. Any other image has a random key of
// version 4.

type Keyed = Pick<NewImage, 'key'>;

function hashOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

function suffixOf({ id }: Cluster): string {
  const hash = hashOf(id);
  return `-8${hash.slice(0, 3)}-8${hash.slice(3, 6)}-${hash.slice(6, 18)}`;
}

export function isPrebuilt({ key }: Keyed): boolean {
  return key.split('-')[2]?.startsWith('8') === true;
}

export function isPrebuiltFor(cluster: Cluster, { key }: Keyed): boolean {
  return key.endsWith(suffixOf(cluster));
}

/** `pool` is the builder's, with its base's id as its image. Its disk counts, since no node's can be smaller than the image's. */
export function identityOf(cluster: Cluster, pool: Pool): Pick<NewImage, 'key' | 'name'> {
  const { name, image, groups, vars, disk } = pool;
  const variables = Object.keys(vars)
    .filter((key) => !holdsSecret(key, vars[key]))
    .toSorted()
    .map((key) => [key, vars[key]]);
  const hash = hashOf([cluster.id, name, image, groups.toSorted(), variables, disk.sizeGb]);
  return {
    key: `${hash.slice(0, 8)}-${hash.slice(8, 12)}${suffixOf(cluster)}`,
    name: `${`${cluster.name.slice(0, 14)}-${name}`.slice(0, 23)}-${hash.slice(0, 6)}`,
  };
}
