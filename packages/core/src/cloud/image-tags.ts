import type { NewImage } from '../model/image.ts';
import { isName } from '../model/names.ts';

export const imageTagKeys = { key: 'muster:image', name: 'muster:image-name', baked: 'muster:baked' } as const;

/** Never a cluster's tag, so that nothing of an image goes with its builder. */
export function imageTags({ key, name, baked }: NewImage): Record<string, string> {
  return {
    [imageTagKeys.key]: key,
    [imageTagKeys.name]: name,
    ...(baked.length > 0 && { [imageTagKeys.baked]: baked.join(',') }),
  };
}

/** Null if it is not Muster's. Anyone in the account can edit a tag, and a name may become a lock's. */
export function readImageTags(tags: Readonly<Record<string, unknown>>): NewImage | null {
  const [key, name, baked] = Object.values(imageTagKeys).map((tag) => tags[tag]);
  if (typeof key !== 'string' || !/^[\da-f-]{36}$/.test(key)) return null;
  return {
    key,
    name: typeof name === 'string' && isName(name) ? name : `image-${key.slice(0, 8)}`,
    baked: typeof baked === 'string' ? baked.split(',').filter((group) => /^[\w.-]+$/.test(group)) : [],
  };
}
