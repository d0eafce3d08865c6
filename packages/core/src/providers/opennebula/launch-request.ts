import type { Batch } from '../../cloud/contract.ts';
import type { Cluster } from '../../model/cluster.ts';
import { nodeName } from '../../model/names.ts';
import type { Pool } from '../../model/template.ts';
import { contextOf } from './context.ts';
import type { SizeAttributes } from './flavor.ts';
import type { VmTemplate } from './offerings.ts';
import { readPoolSettings } from './settings.ts';
import { nodeAttributes, tagVector } from './tags.ts';
import { type Attributes, type Vector, vectors } from './xml.ts';

/** What the VMs of a batch share. */
export interface LaunchSpec {
  cluster: Cluster;
  pool: Pool;
  flavor: SizeAttributes;
  base: VmTemplate | null;
  image: string | null;
  /** Never empty. The first is in the private network. */
  interfaces: Vector[];
  privateNetwork: string;
  publicNetwork: string | null;
  groups: string[];
  own: NonNullable<Batch['own']>;
}

/** Laid over a VM template, each attribute replaces all of its name there. */
export function vmRequest(spec: LaunchSpec, number: number): Attributes {
  const { cluster, pool, base, flavor, own } = spec;
  const { name = nodeName(pool.name, number), tags = pool.tags } = own;
  return {
    ...flavorAttributes(spec),
    ...nodeAttributes(cluster, { pool: pool.name, number, name: own.name }, spec),
    TAGS: Object.keys(tags).length > 0 ? tagVector(tags) : undefined,
    DISK: disksOf(spec),
    NIC: interfacesOf(spec),
    CONTEXT: contextOf(cluster, pool, name, { ...base?.TEMPLATE.CONTEXT[0], ...flavor.vectors.CONTEXT }),
  };
}

function flavorAttributes({ pool, base, flavor }: LaunchSpec): Attributes {
  const merged = Object.entries(flavor.vectors).map(([name, parts]): [string, Vector[]] => {
    const [first, ...others] = vectors.parse(base?.TEMPLATE[name]);
    return [name, [{ ...first, ...parts }, ...others]];
  });
  return { ...flavor.singles, ...Object.fromEntries(merged), CPU: shareOf(pool, flavor, base) };
}

/** `CPU` is the share of a host that is set aside, and `VCPU` is what the guest sees. */
export function shareOf(pool: Pool, { singles }: SizeAttributes, base: VmTemplate | null): string {
  return readPoolSettings(pool).cpu?.toString() ?? singles.CPU ?? base?.TEMPLATE.CPU ?? singles.VCPU ?? '1';
}

function interfacesOf({ interfaces, publicNetwork, groups, own: { ip } }: LaunchSpec): Vector[] {
  const inner = interfaces.map((nic, index) => (ip && index === 0 ? { ...nic, IP: ip } : nic));
  const isAttached = publicNetwork === null || interfaces.some(({ NETWORK_ID }) => NETWORK_ID === publicNetwork);
  // A guest takes its default route from the first interface that has a gateway.
  const all: Vector[] = isAttached ? inner : [{ NETWORK_ID: publicNetwork }, ...inner];
  return all.map((nic) => ({ ...nic, SECURITY_GROUPS: [...groups, nic.SECURITY_GROUPS].filter(Boolean).join(',') }));
}

function disksOf({ pool: { disk }, base, flavor, image }: LaunchSpec): Vector[] | undefined {
  if (image === null && disk.sizeGb === null && !flavor.vectors.DISK) return undefined;
  const [root, ...others] = base?.TEMPLATE.DISK ?? [];
  const size: Vector = disk.sizeGb === null ? {} : { SIZE: String(disk.sizeGb * 1024) };
  return [{ ...(image === null ? root : { IMAGE_ID: image }), ...flavor.vectors.DISK, ...size }, ...others];
}
