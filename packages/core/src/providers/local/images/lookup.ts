import { MusterError } from '../../../base/errors.ts';
import { hostArchitecture } from '../../../base/qemu.ts';
import { findOne, type Lookup, type NamedResource } from '../../../cloud/find-one.ts';
import type { Boot } from '../../../model/image.ts';
import type { LocalHost } from '../host.ts';
import { type PublishedImage, publishedImages } from './published.ts';

/** What a machine's disk is an overlay on. */
export interface BaseImage extends NamedResource {
  /** That of a published one is there only once it has been fetched. */
  file: string;
  boot: Boot;
  sizeGb: number;
  baked: string[];
  published?: PublishedImage;
}

/** An image that Muster made goes before a published one of its name. */
export async function findImage(host: LocalHost, wanted: string): Promise<Lookup<BaseImage>> {
  const own = await host.images.getMany();
  if (own.some(({ id, name, state }) => state !== 'ready' && (name === wanted || id === wanted)))
    return { fault: `The image ${wanted} is unfinished. See \`muster image ls\`.` };
  const boot: Boot = { architecture: hostArchitecture, firmware: hostArchitecture === 'arm64' ? 'uefi' : 'bios' };
  const published = [...publishedImages(hostArchitecture)].map(([name, image]): BaseImage => {
    const id = `${name}-${hostArchitecture}`;
    const shown = own.some((other) => other.name === name) ? id : name;
    return {
      id,
      name: shown,
      file: host.diskOf('downloads', id),
      boot,
      sizeGb: image.sizeGb,
      baked: [],
      published: image,
    };
  });
  const made = own.map((image) => ({ ...image, file: host.diskOf('images', image.key), sizeGb: image.sizeGb ?? 0 }));
  return findOne<BaseImage>('image', wanted, [...made, ...published]);
}

/** A cluster has a hard link to each published image that it uses, so its later nodes match its first and need no download. */
export function fileFor(host: LocalHost, clusterId: string, { id, file, published }: BaseImage): string {
  return published ? host.path('clusters', clusterId, `${id}.qcow2`) : file;
}

export async function requireImage(host: LocalHost, wanted: string): Promise<BaseImage> {
  const { found, fault } = await findImage(host, wanted);
  if (!found) throw new MusterError('invalid', fault);
  return found;
}
