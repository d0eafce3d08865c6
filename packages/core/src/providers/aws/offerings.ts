import {
  DescribeAvailabilityZonesCommand,
  paginateDescribeInstanceTypeOfferings,
  paginateDescribeInstanceTypes,
  type InstanceTypeInfo,
} from '@aws-sdk/client-ec2';
import type { Shape } from '../../model/policy.ts';
import type { Pool } from '../../model/template.ts';
import { type AmiArchitecture, architectures } from './image-names.ts';
import { collect } from './pages.ts';
import type { AwsSession } from './session.ts';
import { typeOf } from './sizes.ts';

/** What a region has of the instance types that a template names. */
export interface Offerings {
  /** Sorted by name. A Local or Wavelength Zone is not `ordinary`, and is used only where a pool names it. */
  zones: { name: string; ordinary: boolean }[];
  /** Undefined for a type that the region lacks. */
  infoOf(type: string): InstanceTypeInfo | undefined;
  architecturesOf(type: string): AmiArchitecture[] | undefined;
  /** The pool's types that the region has, but this zone does not. */
  lacking(pool: Pool, zone: string): string[];
  /** Whether the zone offers any of the pool's types. One that the whole region lacks is not held against it. */
  serves(pool: Pool, zone: string): boolean;
}

export async function listOfferings({ ec2: client }: AwsSession, pools: readonly Pool[]): Promise<Offerings> {
  // A filter ignores an unknown type, where a list of types would fail the whole call.
  const Filters = [{ Name: 'instance-type', Values: [...new Set(pools.flatMap((pool) => pool.sizes.map(typeOf)))] }];
  const [{ AvailabilityZones = [] }, types, offers] = await Promise.all([
    client.send(new DescribeAvailabilityZonesCommand({})),
    collect(paginateDescribeInstanceTypes({ client }, { Filters }), (page) => page.InstanceTypes),
    collect(
      paginateDescribeInstanceTypeOfferings({ client }, { LocationType: 'availability-zone', Filters }),
      (page) => page.InstanceTypeOfferings,
    ),
  ]);
  const infoOf = (type: string): InstanceTypeInfo | undefined =>
    types.find(({ InstanceType }) => InstanceType === type);
  const architecturesOf = (type: string): AmiArchitecture[] | undefined => {
    const info = infoOf(type);
    return info && architectures.filter((name) => info.ProcessorInfo?.SupportedArchitectures?.includes(name));
  };
  const lacking = (pool: Pool, zone: string): string[] =>
    pool.sizes
      .map(typeOf)
      .filter(
        (type) =>
          architecturesOf(type) && !offers.some((offer) => offer.InstanceType === type && offer.Location === zone),
      );
  return {
    zones: AvailabilityZones.filter(({ State }) => State === 'available')
      .map(({ ZoneName = '', ZoneType = 'availability-zone' }) => ({
        name: ZoneName,
        ordinary: ZoneType === 'availability-zone',
      }))
      .toSorted((a, b) => a.name.localeCompare(b.name)),
    infoOf,
    architecturesOf,
    lacking,
    serves: (pool, zone) => lacking(pool, zone).length < pool.sizes.length,
  };
}

export function shapeOf({ VCpuInfo, MemoryInfo, GpuInfo }: InstanceTypeInfo = {}): Partial<Shape> {
  const gpus = (GpuInfo?.Gpus ?? []).reduce((sum, gpu) => sum + (gpu.LogicalGpuCount ?? gpu.Count ?? 1), 0);
  return { cpus: VCpuInfo?.DefaultVCpus, memoryMb: MemoryInfo?.SizeInMiB, gpus };
}

export function listEveryType({ ec2: client }: AwsSession): Promise<string[]> {
  return collect(paginateDescribeInstanceTypeOfferings({ client }, {}), (page) =>
    page.InstanceTypeOfferings?.flatMap((offer) => offer.InstanceType ?? []),
  );
}
