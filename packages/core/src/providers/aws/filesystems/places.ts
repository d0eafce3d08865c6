import type { Subnet } from '@aws-sdk/client-ec2';
import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { detailsOf } from '../details.ts';
import { findStack, stateOf } from '../network/listing.ts';
import { listInterfaces, listSubnets } from '../network/resources.ts';
import { subnetsInUse } from '../network/subnet.ts';
import { securityGroupOutput } from '../network/template.ts';
import type { AwsSession } from '../session.ts';
import { ownedBy } from '../tags.ts';
import type { NodeNetwork } from './security-group.ts';

export interface TargetPlaces extends NodeNetwork {
  /** For each zone that needs a mount target, the subnet to put it in. */
  subnets: Map<string, string>;
}

export async function findPlaces(session: AwsSession, cluster: Cluster): Promise<TargetPlaces> {
  const stack = await findStack(session, cluster);
  const group = stack && stateOf(stack) === 'ready' ? stack.outputs[securityGroupOutput] : undefined;
  const subnets = group === undefined ? [] : await findSubnets(session, cluster, group);
  const vpc = subnets[0]?.VpcId;
  if (group === undefined || vpc === undefined)
    throw new MusterError(
      'conflict',
      `The network of ${cluster.name} is not ready for a file system. Run \`muster up ${cluster.name}\`.`,
    );
  // The last of a zone wins: the one that can best spare an address.
  const byRoom = subnets.toSorted((a, b) => (a.AvailableIpAddressCount ?? 0) - (b.AvailableIpAddressCount ?? 0));
  return {
    vpc,
    group,
    subnets: new Map(byRoom.map(({ AvailabilityZone = '', SubnetId = '' }) => [AvailabilityZone, SubnetId])),
  };
}

/** Asked of EC2, since nodes may also lie in a subnet that the record lacks. */
async function findSubnets({ ec2 }: AwsSession, cluster: Cluster, group: string): Promise<Subnet[]> {
  const { network } = detailsOf(cluster);
  if (network.kind === 'own') return listSubnets(ec2, ownedBy(cluster));
  const nics = await listInterfaces(ec2, [{ Name: 'group-id', Values: [group] }]);
  const ids = new Set([
    ...subnetsInUse(cluster).map(({ subnet }) => subnet),
    ...nics.flatMap(({ SubnetId }) => SubnetId ?? []),
  ]);
  return listSubnets(ec2, [{ Name: 'subnet-id', Values: [...ids] }]);
}
