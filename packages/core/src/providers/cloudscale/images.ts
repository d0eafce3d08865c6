import { findOne, type Lookup, type NamedResource } from '../../cloud/find-one.ts';
import { customImageSchema, imageSchema } from './replies.ts';
import type { CloudscaleSession } from './session.ts';

/** `id` is what a server is made from: a public image's slug, or a custom image's UUID. */
export interface ServerImage extends NamedResource {
  /** The user that gets the keys, if the cloud knows it. */
  user: string | null;
}

export async function listImages(session: CloudscaleSession, zone: string): Promise<ServerImage[]> {
  const [published, custom] = await Promise.all([
    session.list('images', imageSchema),
    session.list('custom-images', customImageSchema),
  ]);
  const isHere = ({ zones }: { zones: { slug: string }[] }): boolean => zones.some(({ slug }) => slug === zone);
  return [
    ...published
      .filter(isHere)
      .map(({ slug, default_username: user }) => ({ id: slug, name: slug, user: user ?? null })),
    ...custom.filter(isHere).map(({ uuid, slug }) => ({ id: uuid, name: `custom:${slug || uuid}`, user: null })),
  ];
}

/** Muster's common names are cloudscale.ch's slugs, but for Rocky Linux. */
export function findImage(wanted: string, images: readonly ServerImage[]): Lookup<ServerImage> {
  const spellings = [wanted.replace(/^rocky-/, 'rockylinux-'), wanted.replace(/^custom:(?=[\da-f-]{36}$)/, '')];
  const id = spellings.find((spelling) => images.some((image) => image.id === spelling));
  return findOne('image', id ?? wanted, images);
}
