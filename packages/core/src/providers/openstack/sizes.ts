import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import { findOne, type Lookup } from '../../cloud/find-one.ts';
import { type Capacity, describeCapacity, needsOf, smallestThatFits } from '../../cloud/generic-sizes.ts';
import { type GlanceImage, leastDiskGb } from './images.ts';
import { readNovaLimits } from './limits.ts';
import { listAll } from './pages.ts';
import { microversions, type OpenStackSession } from './session.ts';

const specsSchema = z.record(z.string(), z.unknown());

const flavorSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    vcpus: z.number(),
    ram: z.number(),
    disk: z.number(),
    extra_specs: specsSchema.default({}),
    'OS-FLV-DISABLED:disabled': z.boolean().nullish(),
  })
  .transform(({ id, name, vcpus, ram, disk, extra_specs, 'OS-FLV-DISABLED:disabled': disabled }) => ({
    id,
    name,
    cpus: vcpus,
    memoryMb: ram,
    diskGb: disk,
    specs: extra_specs,
    isSpecial: asksForHardware(extra_specs),
    /** Only an administrator is shown such a flavor, and nobody can start it. */
    isDisabled: disabled === true,
  }));
export type NovaFlavor = z.infer<typeof flavorSchema>;

/** A GPU, bare metal or other scarce hardware. */
function asksForHardware(specs: Record<string, unknown>): boolean {
  return Object.keys(specs).some((key) => /^(pci_passthrough:|resources\d*:|accel:)/.test(key));
}

/** Those that the project may use. */
export async function listFlavors(session: OpenStackSession): Promise<NovaFlavor[]> {
  const flavors = await listAll(session, { service: 'compute', path: '/flavors/detail', key: 'flavors' }, flavorSchema);
  return flavors.filter(({ isDisabled }) => !isDisabled);
}

export interface FlavorChoice {
  flavors: NovaFlavor[];
  /** The project's whole quota, and not what is left of it, so that a size means the same from day to day. */
  quota: Capacity;
}

/** With what it takes to choose for a generic size, if one is among `sizes`. What cannot be read rules nothing out. */
export async function listFlavorsFor(session: OpenStackSession, sizes: readonly string[]): Promise<FlavorChoice> {
  const isGeneric = sizes.some((size) => needsOf(size));
  const [listed, limits] = await Promise.all([
    listFlavors(session),
    isGeneric ? readNovaLimits(session).catch(unread) : undefined,
  ]);
  const quota = { cpus: limits?.maxTotalCores ?? Infinity, memoryMb: limits?.maxTotalRAMSize ?? Infinity };
  return { flavors: isGeneric ? await withExtraSpecs(session, listed) : listed, quota };
}

/** Before Rocky, the listing does not show which flavors have a GPU. */
export async function withExtraSpecs(session: OpenStackSession, listed: NovaFlavor[]): Promise<NovaFlavor[]> {
  if ((await session.microversion()) >= microversions.extraSpecs) return listed;
  const withSpecs = async (flavor: NovaFlavor): Promise<NovaFlavor> => {
    const path = `/flavors/${encodeURIComponent(flavor.id)}/os-extra_specs`;
    const reply = await session.get('compute', path, z.object({ extra_specs: specsSchema })).catch(unread);
    const specs = reply?.extra_specs ?? {};
    return { ...flavor, specs, isSpecial: asksForHardware(specs) };
  };
  return Promise.all(listed.map(withSpecs));
}

function unread(error: unknown): undefined {
  if (error instanceof MusterError) return undefined;
  throw error;
}

interface BootSource {
  image: GlanceImage | undefined;
  fromVolume: boolean;
}

/** A flavor by id or name, or else the smallest that fits a generic size, can boot the image and, if any is, is within the quota. */
export function findFlavor(size: string, { flavors, quota }: FlavorChoice, boot: BootSource): Lookup<NovaFlavor> {
  const needs = flavors.some(({ name }) => name === size) ? undefined : needsOf(size);
  if (!needs) {
    const flavor = findOne('flavor', size, flavors);
    const fault = flavor.found && whyUnfit(flavor.found, boot);
    return fault ? { fault } : flavor;
  }
  const plain = flavors
    .filter(({ isSpecial }) => !isSpecial)
    .toSorted((a, b) => a.diskGb - b.diskGb || a.name.localeCompare(b.name));
  const fit = plain.filter((flavor) => !whyUnfit(flavor, boot));
  const allowed = fit.filter(({ cpus, memoryMb }) => cpus <= quota.cpus && memoryMb <= quota.memoryMb);
  const found = smallestThatFits(needs, allowed) ?? smallestThatFits(needs, fit);
  if (found) return { found };
  const nearest = smallestThatFits(needs, plain);
  const fault = nearest && whyUnfit(nearest, boot);
  return {
    fault: fault ?? `No flavor has the ${describeCapacity(needs)} of ${size}. Name one from \`openstack flavor list\`.`,
  };
}

export function whyUnfit(
  { name, memoryMb, diskGb }: NovaFlavor,
  { image, fromVolume }: BootSource,
): string | undefined {
  if (image && memoryMb < image.min_ram)
    return `${name} has ${memoryMb} MB of memory, and the image needs ${image.min_ram}. Choose a larger size.`;
  const least = image ? leastDiskGb(image) : 1;
  return fromVolume || diskGb >= least
    ? undefined
    : `${name} has a disk of ${diskGb} GB, and the image needs ${least}. Give the pool a \`disk\`, to boot from a volume.`;
}
