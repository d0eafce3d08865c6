import type { NetworkWatch } from '../../../cloud/contract.ts';
import { unlessMissing } from '../../../cloud/http/errors.ts';
import { notManaged } from '../../../cloud/ownership.ts';
import type { Image } from '../../../model/image.ts';
import { readOwnImageTags } from '../image-tags.ts';
import { imagePath, imageSchema } from '../images.ts';
import type { OpenStackSession } from '../session.ts';
import { discardCopies } from './copies.ts';
import { listOwn } from './glance.ts';

export async function remove(session: OpenStackSession, image: Image, watch: NetworkWatch): Promise<void> {
  const named = await unlessMissing(session.get('image', imagePath(image.id), imageSchema));
  if (named && readOwnImageTags(named, await session.projectId())?.key !== image.key)
    throw notManaged(`The image ${image.id}`);
  // A hidden image is in no listing.
  const ids = new Set([named?.id ?? [], (await listOwn(session, image.key)).map(({ record }) => record.id)].flat());
  for (const id of ids) await session.delete('image', imagePath(id));
  await discardCopies(session, image, watch);
}
