import { createHash } from 'node:crypto';
import { MusterError } from '../../base/errors.ts';
import { describePlace } from '../../engine/clouds.ts';
import type { Image, NewImage } from '../../model/image.ts';
import { isName, nameRule } from '../../model/names.ts';
import type { Cloud } from '../../model/template.ts';

/** What a pool's `image` already means on some cloud, or may in a later release. */
const taken =
  /^(ami-.*|(ubuntu|debian|rocky|alma|almalinux|centos|centos-stream|fedora|rhel|amazon-linux|windows)-\d+)$/i;

export function requireImageName(name: string): void {
  if (!isName(name)) throw new MusterError('usage', `${name} cannot be an image's name. ${nameRule}`);
  if (taken.test(name))
    throw new MusterError(
      'usage',
      `${name} cannot be an image's name, since it reads as a cloud's own image. Choose another, such as my-${name}.`,
    );
}

/** Some clouds do not tell names apart by their case. */
export function named<T extends NewImage>(images: readonly T[], name: string): T[] {
  return images.filter((image) => image.name.toLowerCase() === name.toLowerCase());
}

export function nameInUse({ name, state }: Image, cloud: Cloud): MusterError {
  const which = state === 'ready' ? 'an' : state === 'failed' ? 'a failed' : 'an unfinished';
  return new MusterError(
    'refused',
    `${cloud.name} has ${which} image named ${name} already. Choose another name, or remove it first with \`${removal(name, cloud)}\`.`,
  );
}

export function removal(name: string, cloud: Cloud): string {
  return `muster image rm ${name} --cloud ${cloud.name}`;
}

/** The name under which an image's operations are locked and listed, and that its builder has. */
export function lockNameOf(name: string, cloud: Cloud, account: string): string {
  const lower = name.toLowerCase();
  const hash = createHash('sha256').update(JSON.stringify([lower, describePlace(cloud), account]));
  return `image-${lower.slice(0, 17)}-${hash.digest('hex').slice(0, 6)}`;
}
