import { list } from '@azure/arm-compute/api/resourceSkus';
import type { ResourceSku } from '@azure/arm-compute/models/computeSku';
import { nearest } from '../../base/suggest.ts';
import type { Findings } from '../../cloud/findings.ts';
import { namedZones } from '../../model/placement.ts';
import type { Shape } from '../../model/policy.ts';
import type { Pool } from '../../model/template.ts';
import type { QuotaSize } from './details.ts';
import { isSame, keyOf } from './ids.ts';
import type { VmArchitecture } from './image-names.ts';
import { collect } from './pages.ts';
import { diskTypeOf } from './review.ts';
import type { AzureSession } from './session.ts';
import { readPoolSettings } from './settings.ts';

/** A VM size as this subscription may use it in this location. */
export interface Offering {
  name: string;
  /** The name of the quota that its vCPUs count against. */
  family: string;
  architecture: VmArchitecture;
  isWithheld: boolean;
  zones: string[];
  capability: (name: string) => string | undefined;
}

export async function listOfferings({ arm, settings: { location } }: AzureSession): Promise<Offering[]> {
  const skus = await collect(list(arm, { filter: `location eq '${location}'` }));
  return skus
    .filter(
      ({ resourceType, locations = [] }) =>
        isSame(resourceType, 'virtualMachines') && locations.some((it) => isSame(it, location)),
    )
    .map(toOffering);
}

function toOffering({
  name = '',
  family = '',
  capabilities = [],
  restrictions = [],
  locationInfo = [],
}: ResourceSku): Offering {
  const capability = (wanted: string): string | undefined => capabilities.find((it) => isSame(it.name, wanted))?.value;
  const closed = restrictions.flatMap(({ type, restrictionInfo }) =>
    type === 'Zone' ? (restrictionInfo?.zones ?? []) : [],
  );
  return {
    name,
    family,
    architecture: isSame(capability('CpuArchitectureType'), 'arm64') ? 'arm64' : 'x64',
    isWithheld: restrictions.some(({ type }) => type === 'Location'),
    zones: (locationInfo[0]?.zones ?? []).filter((zone) => !closed.includes(zone)).toSorted(),
    capability,
  };
}

/** A constrained size has fewer CPUs available than it has. */
export function shapeOf({ capability }: Offering): Shape {
  return {
    cpus: Number(capability('vCPUsAvailable') ?? capability('vCPUs')),
    memoryMb: Math.floor(Number(capability('MemoryGB')) * 1024),
    gpus: Number(capability('GPUs') ?? 0),
  };
}

export function quotaSizeOf(offering: Offering): QuotaSize {
  return { name: offering.name, family: offering.family, cpus: shapeOf(offering).cpus || 0 };
}

export function isOfferedTo(pool: Pool, { isWithheld, zones }: Offering): boolean {
  return !isWithheld && (namedZones(pool)?.some((zone) => zones.includes(zone)) ?? true);
}

export function hasTrustedLaunch({ capability }: Offering): boolean {
  return !isSame(capability('TrustedLaunchDisabled'), 'true');
}

const noInfiniBand = 'use InfiniBand, which sizes such as Standard_HB120rs_v3 and Standard_ND96isr_H100_v5 have';

/** The keys of a pool that ask for what a size lacks. `words` completes "cannot". */
export function unmetNeeds(pool: Pool, offering: Offering): { key: string; words: string }[] {
  const settings = readPoolSettings(pool);
  const lacks = (capability: string): boolean => isSame(offering.capability(capability), 'false');
  const needs: [key: string, isUnmet: boolean, words: string][] = [
    ['spot', pool.spot && lacks('LowPriorityCapable'), 'be a spot VM'],
    ['disk.type', keyOf(diskTypeOf(pool)).startsWith('premium') && lacks('PremiumIO'), 'use premium disks'],
    ['accelerated_networking', settings.accelerated_networking && lacks('AcceleratedNetworkingEnabled'), 'use it'],
    ['fabric', pool.fabric === true && !isSame(offering.capability('RdmaEnabled'), 'true'), noInfiniBand],
    ['trusted_launch', settings.trusted_launch && !hasTrustedLaunch(offering), 'use it'],
  ];
  return needs.flatMap(([key, isUnmet, words]) => (isUnmet ? { key, words } : []));
}

/** The offerings for those of a pool's sizes that exist, in its order. Its generic sizes have been replaced by then. */
export function checkSizes(pool: Pool, all: readonly Offering[], location: string, findings: Findings): Offering[] {
  const fault = (key: string, message: string): void =>
    void findings.faults.push(`pools.${pool.name}.${key}: ${message}`);
  const found = pool.sizes.flatMap((type) => {
    const offering = all.find(({ name }) => isSame(name, type));
    if (offering) return [offering];
    const meant = nearest(
      type,
      all.map(({ name }) => name),
    );
    fault('size', `${location} has no VM size ${type}. ${meant ? `Did you mean ${meant}?` : 'Choose another.'}`);
    return [];
  });

  for (const offering of found) {
    for (const { key, words } of unmetNeeds(pool, offering))
      fault(key, `${offering.name} cannot ${words}. Choose another size, or remove this key.`);
  }
  if (new Set(found.map(({ architecture }) => architecture)).size > 1)
    fault('size', `No single image can boot ${pool.sizes.join(' and ')}. List only x64 sizes, or only Arm64 sizes.`);

  const lacking = found.filter((offering) => !isOfferedTo(pool, offering));
  if (lacking.length > 0) {
    const named = namedZones(pool);
    const place = named ? `zone ${named.join(' or ')} of ${location}` : location;
    const cause = `This subscription is not offered ${lacking.map(({ name }) => name).join(', ')} in ${place}`;
    const zones = [...new Set(found.flatMap((offering) => (offering.isWithheld ? [] : offering.zones)))];
    if (named && all.every((offering) => offering.zones.length === 0))
      fault(pool.zone === null ? 'zones' : 'zone', `${location} has no zones. Remove this key.`);
    else if (lacking.length < found.length) findings.notes.push(`${cause}, so ${pool.name} will use its other sizes.`);
    else
      fault(
        'size',
        `${cause}. Choose another size or location${zones.length > 0 ? `, or a zone from: ${zones.join(', ')}` : ''}.`,
      );
  }
  return found;
}
