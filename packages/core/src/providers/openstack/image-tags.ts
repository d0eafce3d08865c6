import { imageTagKeys, imageTags, readImageTags } from '../../cloud/image-tags.ts';
import type { NewImage } from '../../model/image.ts';
import type { Image } from './images.ts';

/**
 * Nova and Cinder copy an image's properties to every snapshot of its servers, the one made for shelving too. So this
 * property holds the image's own id, which in a copy is another's. Until the image is whole and checked, it holds `pending`.
 */
export const sealKey = 'muster:image-id';
const pending = 'pending';

/** Every key is set, so that none is inherited from the builder's own image. A comma alone reads as no groups. */
export function pendingMarks(image: NewImage): Record<string, string> {
  return { [imageTagKeys.baked]: ',', ...imageTags(image), [sealKey]: pending };
}

/** So that nobody boots from it by the name that it will have. */
export function pendingName({ key }: NewImage): string {
  return `muster-unfinished-${key}`;
}

export function isPending(image: Image): boolean {
  return image[sealKey] === pending;
}

/** Null unless Muster made this very image, in this project. */
export function readMarks(image: Image, projectId: string): NewImage | null {
  const isOwn = image.owner === projectId && (isPending(image) || image[sealKey] === image.id);
  return isOwn ? readImageTags(image) : null;
}
