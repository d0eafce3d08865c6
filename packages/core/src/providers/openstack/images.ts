import * as z from 'zod';
import { findOne, type Lookup } from '../../cloud/find-one.ts';
import { unlessMissing } from '../../cloud/http/errors.ts';
import { imageTagKeys } from '../../cloud/image-tags.ts';
import { isPending, readOwnImageTags } from './image-tags.ts';
import { listAll } from './pages.ts';
import type { OpenStackSession } from './session.ts';

/** An image's own properties lie beside these. */
export const imageSchema = z.looseObject({
  id: z.string(),
  name: z
    .string()
    .nullish()
    .transform((name) => name ?? ''),
  status: z.string(),
  min_disk: z.number().default(0),
  min_ram: z.number().default(0),
  size: z.number().nullish(),
  virtual_size: z.number().nullish(),
  os_distro: z.string().nullish(),
  os_version: z.string().nullish(),
  image_type: z.string().nullish(),
  owner: z.string().nullish(),
  created_at: z.string().nullish(),
  checksum: z.string().nullish(),
  os_hash_algo: z.string().nullish(),
  os_hash_value: z.string().nullish(),
});
export type GlanceImage = z.infer<typeof imageSchema>;

export function imagePath(id: string): string {
  return `/images/${encodeURIComponent(id)}`;
}

export function listImages(
  session: OpenStackSession,
  filter: { status: 'active' } | { owner: string },
): Promise<GlanceImage[]> {
  const query = { ...filter, limit: '1000' };
  return listAll(session, { service: 'image', path: '/images', query, key: 'images' }, imageSchema);
}

/** By id or name. A common name such as `ubuntu-24.04` also matches other spellings, and then os_distro and os_version. */
export async function findImage(
  session: OpenStackSession,
  wanted: string,
  active: GlanceImage[],
): Promise<Lookup<GlanceImage>> {
  const images = active.filter((image) => !isPending(image));
  const projectId = await session.projectId();
  // Muster's name for an image stands if it is renamed in Glance, and tells it from another image of that name.
  const own = images
    .filter((it) => readOwnImageTags(it, projectId)?.name === wanted)
    .map((it) => ({ ...it, name: wanted }));
  if (own.length > 0 && !images.some(({ id }) => id === wanted)) return findOne('image', wanted, own);
  if (images.some(({ id, name }) => id === wanted || name === wanted)) return findOne('image', wanted, images);
  // Community and hidden images are in no default listing.
  if (z.guid().safeParse(wanted).success) {
    const image = await unlessMissing(session.get('image', imagePath(wanted), imageSchema));
    if (image?.status === 'active' && !isPending(image)) return { found: image };
  }
  // A snapshot inherits os_distro from the image that its server was booted from.
  const baseImages = /^[a-z][a-z-]*-\d[\d.]*$/.test(wanted)
    ? images.filter((it) => (!it.image_type || it.image_type === 'image') && !(imageTagKeys.key in it))
    : [];
  const named = baseImages.filter(({ name }) => commonName(name) === wanted);
  const matches =
    named.length > 0 ? named : baseImages.filter((it) => commonName(`${it.os_distro} ${it.os_version}`) === wanted);
  const [found, second] = matches;
  if (!found) return findOne('image', wanted, images);
  if (!second) return { found };
  return findOne(
    'image',
    wanted,
    matches.map((image) => ({ ...image, id: `${image.id} (${image.name})`, name: wanted })),
  );
}

function commonName(name: string): string {
  const words = name
    .toLowerCase()
    .replace('x86_64', '')
    .split(/[\s_-]+/);
  return words.filter((word) => !/^(|lts|server|cloud|amd64|\(\w+\))$/.test(word)).join('-');
}

export function leastDiskGb({ min_disk, size, virtual_size }: GlanceImage): number {
  return Math.max(min_disk, Math.ceil((virtual_size ?? size ?? 0) / 2 ** 30), 1);
}
