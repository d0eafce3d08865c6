import { unlessAborted } from '../../../base/promises.ts';
import type { Imaging } from '../../../cloud/imaging.ts';
import { imagingOf } from '../../../engine/clouds.ts';
import { journalled, type Run } from '../../../engine/runner/run.ts';
import type { Image, NewImage } from '../../../model/image.ts';
import type { Call } from '../../../model/journal.ts';
import { named, nameInUse } from '../names.ts';

export interface ImageLookup {
  imaging: Imaging;
  /** What the cloud has with the image's key. */
  own: Image | undefined;
  sameName: Image | undefined;
}

export async function lookFor(
  { provider, cluster, signal }: Run,
  { key, name }: Pick<NewImage, 'key' | 'name'>,
): Promise<ImageLookup> {
  const imaging = await imagingOf(provider, cluster.cloud);
  const images = await unlessAborted(imaging.list(), signal);
  return {
    imaging,
    own: images.find((image) => image.key === key),
    sameName: named(images, name).find((image) => image.key !== key),
  };
}

/** As `lookFor`, for an image that is to be made. Its name may have been taken since the plan was. */
export async function lookForRoom(run: Run, image: NewImage): Promise<ImageLookup> {
  const lookup = await lookFor(run, image);
  if (lookup.sameName) throw nameInUse(lookup.sameName, run.cluster.cloud);
  return lookup;
}

export async function imageCall(
  run: Run,
  verb: Extract<Call, { action: 'image' }>['verb'],
  { key, name }: NewImage,
  send: () => Promise<Image | void>,
): Promise<void> {
  await journalled(run, { action: 'image', verb, key, name }, async () => {
    const made = await send();
    if (made && made.state !== 'ready') throw new Error(`The cloud reports ${name} as ${made.state}.`);
    return made ? [{ status: 'accepted', id: made.id }] : [];
  });
}
