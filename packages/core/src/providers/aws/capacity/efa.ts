import {
  type InstanceNetworkInterfaceSpecification,
  type InstanceTypeInfo,
  paginateDescribeInstanceTypes,
} from '@aws-sdk/client-ec2';
import { MusterError } from '../../../base/errors.ts';
import type { Pool } from '../../../model/template.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';

export type EfaSlot = Pick<InstanceNetworkInterfaceSpecification, 'NetworkCardIndex' | 'DeviceIndex' | 'InterfaceType'>;

/** A type's interfaces with an EFA on each card that takes one, the primary first. Empty if it has no EFA. */
export function efaSlotsOf({ NetworkInfo }: InstanceTypeInfo = {}): EfaSlot[] {
  if (!NetworkInfo?.EfaSupported) return [];
  const cards = NetworkInfo.MaximumNetworkCards ?? 1;
  if (cards === 1) return [{ NetworkCardIndex: 0, DeviceIndex: 0, InterfaceType: 'efa' }];
  const count = Math.min(cards, NetworkInfo.EfaInfo?.MaximumEfaInterfaces ?? 1);
  // An EFA-only interface has no address, so a node keeps one address and one route. It cannot be the primary.
  // Where a type has fewer EFAs than cards, it is the first card that takes none.
  const efas = Array.from({ length: count }, (_, index): EfaSlot => {
    const card = index + Number(count < cards);
    return { NetworkCardIndex: card, DeviceIndex: card === 0 ? 1 : 0, InterfaceType: 'efa-only' };
  });
  return [{ NetworkCardIndex: 0, DeviceIndex: 0, InterfaceType: 'interface' }, ...efas];
}

/** Why a pool with `fabric` cannot have this type. */
export function faultOfFabric(pool: Pool, info: InstanceTypeInfo | undefined): string | undefined {
  if (!pool.fabric || !info) return undefined;
  const slots = efaSlotsOf(info);
  if (slots.length === 0)
    return `${info.InstanceType} has no EFA. Choose a size that has, such as c5n.9xlarge or g4dn.8xlarge, or remove \`fabric\`.`;
  if (slots.length > 1 && pool.publicIp)
    return `${info.InstanceType} needs ${slots.length} interfaces for its EFAs, and EC2 gives no public address to an instance with several. Remove \`public_ip\`, and reach it through another node.`;
  return undefined;
}

/** A node may have a size of its own, so the record does not hold these. */
export async function readEfaSlots({ ec2: client }: AwsSession, pool: Pool, type: string): Promise<EfaSlot[]> {
  const Filters = [{ Name: 'instance-type', Values: [type] }];
  const [info] = await collect(paginateDescribeInstanceTypes({ client }, { Filters }), (page) => page.InstanceTypes);
  const fault = info ? faultOfFabric(pool, info) : `This region has no instance type ${type}. Choose another.`;
  if (fault) throw new MusterError('invalid', fault);
  return efaSlotsOf(info);
}
