import { suggest } from '../../../base/suggest.ts';
import { findOne } from '../../../cloud/find-one.ts';
import type { Image } from '../../../model/image.ts';
import { isName } from '../../../model/names.ts';
import type { Pool } from '../../../model/template.ts';
import { isSame } from '../ids.ts';
import { namedImages } from '../image-names.ts';
import type { Offering } from '../offerings.ts';

/** Whether a pool's `image` can be one of Muster's own. */
export function mayBeOwn(text: string): boolean {
  return !namedImages.has(text) && (isName(text) || /\/resourceGroups\/muster-image-/i.test(text));
}

/** Neither is set for an id that is not one of theirs. */
export function findOwn(
  text: string,
  images: readonly Image[],
): { found?: Image | undefined; fault?: string | undefined } {
  const ready = images.filter(({ state }) => state === 'ready');
  if (!isName(text)) return { found: ready.find(({ id }) => isSame(id, text)) };
  if (ready.some(({ name }) => name === text)) return findOne('image', text, ready);
  if (images.some(({ name }) => name === text))
    return { fault: `The image ${text} is not ready. See \`muster image ls\`.` };
  return {
    fault: `There is no image ${text}. ${suggest(text, [...namedImages.keys(), ...ready.map(({ name }) => name)])}`,
  };
}

export function faultOfOwn(
  { name, sizeGb }: Image,
  hasNvme: boolean,
  { disk }: Pool,
  sizes: Offering[],
): string | null {
  if (disk.sizeGb !== null && sizeGb !== null && disk.sizeGb < sizeGb)
    return `${name} needs a disk of ${sizeGb} GB, and the pool's has ${disk.sizeGb}. Raise \`disk\`, or remove it.`;
  const unfit = sizes.find((size) => !hasNvme && !/SCSI/i.test(size.capability('DiskControllerTypes') ?? 'SCSI'));
  return unfit
    ? `${unfit.name} has only NVMe disks, and ${name} was not built on such a size. Choose another size, or build it on this one.`
    : null;
}
