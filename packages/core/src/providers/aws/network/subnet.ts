import type { RouteTable } from '@aws-sdk/client-ec2';
import { contains, parseCidr } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { detailsOf, homeOf } from '../details.ts';
import type { AwsSession } from '../session.ts';
import { listSubnets } from './resources.ts';

/** Where a pool's nodes are. `subnet` is a name in the stack or, in a network that was joined, an id. */
export async function subnetOfPool(
  { ec2 }: AwsSession,
  cluster: Cluster,
  pool: string,
): Promise<{ subnet: string; cidr: string; zone: string }> {
  const { network, pools } = detailsOf(cluster);
  const subnet = pools.find((place) => place.pool === pool)?.subnet;
  if (subnet === undefined) throw new MusterError('invalid', `${cluster.name} has no pool named ${pool}.`);
  const own = network.kind === 'own' && network.subnets.find(({ name }) => name === subnet);
  if (own) return { subnet, cidr: own.cidr, zone: own.zone };
  const [{ CidrBlock: cidr, AvailabilityZone: zone } = {}] = await listSubnets(ec2, [
    { Name: 'subnet-id', Values: [subnet] },
  ]);
  if (cidr && zone) return { subnet, cidr, zone };
  throw new MusterError(
    'conflict',
    `${subnet}, the subnet of ${cluster.name}/${pool}, no longer exists. Start another cluster.`,
  );
}

/** Each subnet that a pool may start nodes in, named as in `subnetOfPool`. An older record lacks a joined one's zone. */
export function subnetsInUse(cluster: Cluster): { subnet: string; zone: string | undefined }[] {
  const details = detailsOf(cluster);
  const all = details.pools.flatMap(({ pool, subnet, elsewhere = [] }) => [
    { subnet, zone: homeOf(details, pool) },
    ...elsewhere,
  ]);
  return [...new Map(all.map((one) => [one.subnet, one])).values()];
}

/** A rebuild keeps a node's address, which lies outside its pool's own subnet if the pool has spread or the node was adopted. */
export async function subnetHolding(
  { ec2 }: AwsSession,
  cluster: Cluster,
  ip?: string,
): Promise<{ subnet: string; zone: string } | undefined> {
  const { network } = detailsOf(cluster);
  const address = parseCidr(`${ip}/32`);
  if (!address) return undefined;
  const subnets =
    network.kind === 'own'
      ? network.subnets
      : (await listSubnets(ec2, [{ Name: 'vpc-id', Values: [network.vpc] }])).map(
          ({ SubnetId: name = '', CidrBlock: cidr = '', AvailabilityZone: zone = '' }) => ({ name, cidr, zone }),
        );
  const holder = subnets.find(({ cidr }) => {
    const range = parseCidr(cidr);
    return range && contains(range, address);
  });
  return holder && { subnet: holder.name, zone: holder.zone };
}

/** Of one VPC's tables. A subnet that is associated with none uses the main one. */
export function routeTableOf(subnet: string, tables: readonly RouteTable[]): RouteTable | undefined {
  return (
    tables.find(({ Associations }) => Associations?.some(({ SubnetId }) => SubnetId === subnet)) ??
    tables.find(({ Associations }) => Associations?.some(({ Main }) => Main))
  );
}
