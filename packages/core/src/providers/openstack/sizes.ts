import * as z from 'zod';
import { findOne, type Lookup } from '../../cloud/find-one.ts';
import { describeCapacity, needsOf, smallestThatFits } from '../../cloud/generic-sizes.ts';
import { type GlanceImage, leastDiskGb } from './images.ts';
import { listAll } from './pages.ts';
import type { OpenStackSession } from './session.ts';

const flavorSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    vcpus: z.number(),
    ram: z.number(),
    disk: z.number(),
    extra_specs: z.record(z.string(), z.unknown()).default({}),
  })
  .transform(({ id, name, vcpus, ram, disk, extra_specs }) => ({
    id,
    name,
    cpus: vcpus,
    memoryMb: ram,
    diskGb: disk,
    /** It asks for a GPU, bare metal or other scarce hardware. */
    isSpecial: Object.keys(extra_specs).some((key) => /^(pci_passthrough:|resources\d*:|accel:)/.test(key)),
  }));
export type NovaFlavor = z.infer<typeof flavorSchema>;

export function listFlavors(session: OpenStackSession): Promise<NovaFlavor[]> {
  return listAll(session, { service: 'compute', path: '/flavors/detail', key: 'flavors' }, flavorSchema);
}

interface BootSource {
  image: GlanceImage | undefined;
  fromVolume: boolean;
}

/** A flavor by id or name, or else the smallest that fits a generic size and can boot the image. */
export function findFlavor(size: string, flavors: NovaFlavor[], boot: BootSource): Lookup<NovaFlavor> {
  const needs = flavors.some(({ name }) => name === size) ? undefined : needsOf(size);
  if (!needs) {
    const flavor = findOne('flavor', size, flavors);
    const fault = flavor.found && whyUnfit(flavor.found, boot);
    return fault ? { fault } : flavor;
  }
  const plain = flavors
    .filter(({ isSpecial }) => !isSpecial)
    .toSorted((a, b) => a.diskGb - b.diskGb || a.name.localeCompare(b.name));
  const found = smallestThatFits(
    needs,
    plain.filter((flavor) => !whyUnfit(flavor, boot)),
  );
  if (found) return { found };
  const nearest = smallestThatFits(needs, plain);
  const fault = nearest && whyUnfit(nearest, boot);
  return {
    fault: fault ?? `No flavor has the ${describeCapacity(needs)} of ${size}. Name one from \`openstack flavor list\`.`,
  };
}

function whyUnfit({ name, memoryMb, diskGb }: NovaFlavor, { image, fromVolume }: BootSource): string | undefined {
  if (image && memoryMb < image.min_ram)
    return `${name} has ${memoryMb} MB of memory, and the image needs ${image.min_ram}. Choose a larger size.`;
  const least = image ? leastDiskGb(image) : 1;
  return fromVolume || diskGb >= least
    ? undefined
    : `${name} has a disk of ${diskGb} GB, and the image needs ${least}. Give the pool a \`disk\`, to boot from a volume.`;
}
