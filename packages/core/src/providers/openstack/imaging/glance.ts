import { imageTagKeys } from '../../../cloud/image-tags.ts';
import type { Image, NewImage } from '../../../model/image.ts';
import { imageIdKey, isPending, readOwnImageTags } from '../image-tags.ts';
import { type GlanceImage, imagePath, imageSchema, leastDiskGb, listImages } from '../images.ts';
import type { OpenStackSession } from '../session.ts';

export interface OwnImage {
  record: GlanceImage;
  image: Image;
}

/** What a snapshot inherits that is true only of the builder's own image, such as its checksums. */
const ofTheParent = /^(owner_specified\..*|description|signature_verified)$/;

/** The finished ones first. */
export async function listOwn(session: OpenStackSession, key?: string): Promise<OwnImage[]> {
  const owner = await session.projectId();
  const own = (await listImages(session, { owner })).flatMap((record) => {
    const labels = readOwnImageTags(record, owner);
    const isListed = labels && (key === undefined || labels.key === key) && !record.status.includes('delete');
    return isListed ? { record, image: describe(record, labels) } : [];
  });
  return own.toSorted((a, b) => Number(isPending(a.record)) - Number(isPending(b.record)));
}

function describe(record: GlanceImage, labels: NewImage): Image {
  const { id, status, size, created_at } = record;
  const whole = status === 'active' ? 'ready' : 'failed';
  const state = isPending(record) && status !== 'killed' ? 'unfinished' : whole;
  return {
    ...labels,
    id,
    state,
    sizeGb: size ? leastDiskGb(record) : null,
    createdAt: Date.parse(created_at ?? '') || 0,
  };
}

/** Deletes what earlier attempts left, but for one to `keep`. */
export async function discardPending(session: OpenStackSession, { key }: NewImage, keep?: string): Promise<void> {
  for (const { record } of await listOwn(session, key))
    if (isPending(record) && record.id !== keep) await session.delete('image', imagePath(record.id));
}

/** In one call, gives a whole image its name and makes it ready. */
export async function finalize(session: OpenStackSession, record: GlanceImage, image: NewImage): Promise<Image> {
  const isStale = (name: string): boolean =>
    ofTheParent.test(name) || (name === imageTagKeys.baked && image.baked.length === 0);
  const body = [
    { op: 'replace', path: '/name', value: image.name },
    { op: 'add', path: `/${imageIdKey}`, value: record.id },
    ...Object.keys(record)
      .filter(isStale)
      .map((name) => ({ op: 'remove', path: `/${name.replaceAll('~', '~0').replaceAll('/', '~1')}` })),
  ];
  const headers = { 'content-type': 'application/openstack-images-v2.1-json-patch' };
  const call = { service: 'image', method: 'PATCH', path: imagePath(record.id), repeatable: false } as const;
  return describe(await session.json({ ...call, headers, body }, imageSchema), image);
}
