import type { Cluster } from '../../model/cluster.ts';
import { nodeName } from '../../model/names.ts';
import type { Pool } from '../../model/template.ts';
import type { Batch } from '../contract.ts';
import type { VmTemplate } from './catalogue.ts';
import { contextOf } from './context.ts';
import { readPoolSettings } from './settings.ts';
import { capacityOf } from './sizes.ts';
import { ownerAttributes, tagVector } from './tags.ts';
import type { Attributes, Vector } from './xml.ts';

/** What the VMs of a batch share. */
export interface Mould {
  cluster: Cluster;
  pool: Pool;
  /** As the pool spells it. */
  size: string;
  base: VmTemplate | null;
  image: string | null;
  /** Never empty. A node's private address is in the first. */
  networks: string[];
  publicNetwork: string | null;
  group: string;
  own: NonNullable<Batch['own']>;
}

/** Laid over a VM template, each attribute replaces all of its name there. */
export function vmRequest(mould: Mould, number: number): Attributes {
  const { cluster, pool, base, networks, publicNetwork, group, own } = mould;
  const { name = nodeName(pool.name, number), ip, tags = pool.tags } = own;
  // A guest takes its default route from the first interface that has a gateway.
  const attached = publicNetwork === null || networks.includes(publicNetwork) ? networks : [publicNetwork, ...networks];
  return {
    ...ownerAttributes(cluster),
    MUSTER_POOL: pool.name,
    MUSTER_NUMBER: String(number),
    MUSTER_NAME: own.name,
    MUSTER_PRIVATE_NETWORK: networks[0],
    MUSTER_PUBLIC_NETWORK: publicNetwork ?? 'none',
    TAGS: Object.keys(tags).length > 0 ? tagVector(tags) : undefined,
    ...capacityAttributes(mould),
    DISK: disksOf(mould),
    NIC: attached.map((id) => ({
      NETWORK_ID: id,
      SECURITY_GROUPS: group,
      ...(ip && id === networks[0] && { IP: ip }),
    })),
    CONTEXT: contextOf(cluster, pool, name, base?.TEMPLATE.CONTEXT[0] ?? {}),
  };
}

/** `CPU` is the share of a host that is set aside, and `VCPU` is what the guest sees. */
function capacityAttributes({ pool, size }: Mould): Attributes {
  const capacity = capacityOf(size);
  const share = readPoolSettings(pool).cpu ?? capacity?.cpus;
  return { CPU: share?.toString(), VCPU: capacity?.cpus.toString(), MEMORY: capacity?.memoryMb.toString() };
}

function disksOf({ pool: { disk }, base, image }: Mould): Vector[] | undefined {
  if (image === null && disk.sizeGb === null) return undefined;
  const [root, ...others] = base?.TEMPLATE.DISK ?? [];
  const size: Vector = disk.sizeGb === null ? {} : { SIZE: String(disk.sizeGb * 1024) };
  return [{ ...(image === null ? root : { IMAGE_ID: image }), ...size }, ...others];
}
