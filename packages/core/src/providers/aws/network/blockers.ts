import type { NetworkInterface, Tag } from '@aws-sdk/client-ec2';
import { printable } from '../../../base/wording.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { listMachines } from '../machines.ts';
import type { AwsSession } from '../session.ts';
import { ownedBy, tagKeys, tagOf } from '../tags.ts';
import { listInterfaces, listNatGateways, listSecurityGroups, listSubnets, listVpcs } from './resources.ts';

/** The interfaces that others have in the cluster's VPC or, in a network that was joined, its security group. */
export async function findNetworkUsers(session: AwsSession, cluster: Cluster): Promise<NetworkInterface[]> {
  const { ec2 } = session;
  const owned = ownedBy(cluster);
  const [vpcs, groups, gateways] = await Promise.all([
    listVpcs(ec2, owned),
    listSecurityGroups(ec2, owned),
    listNatGateways(ec2, owned),
  ]);
  const filter =
    vpcs.length > 0
      ? { Name: 'vpc-id', Values: vpcs.flatMap(({ VpcId }) => VpcId ?? []) }
      : { Name: 'group-id', Values: groups.flatMap(({ GroupId }) => GroupId ?? []) };
  if (filter.Values.length === 0) return [];

  const ofGateways = new Set(
    gateways.flatMap(({ NatGatewayAddresses = [] }) =>
      NatGatewayAddresses.map((address) => address.NetworkInterfaceId),
    ),
  );
  // A NAT gateway that is still being made does not name its interface yet.
  const isGateway = (nic: NetworkInterface): boolean =>
    ofGateways.has(nic.NetworkInterfaceId) || /^nat_?gateway$/i.test(nic.InterfaceType ?? '');
  const nics = (await listInterfaces(ec2, [filter])).filter((nic) => !isGateway(nic));
  if (nics.length === 0) return [];

  // The interface of a node that was just deleted lingers for a moment, which CloudFormation waits out.
  const leaving = new Set(
    (await listMachines(session, cluster))
      .filter(({ state }) => state === 'deleting' || state === 'gone')
      .map(({ id }) => id),
  );
  const isLeaving = ({ Attachment, TagSet }: NetworkInterface): boolean =>
    Attachment?.InstanceId ? leaving.has(Attachment.InstanceId) : tagOf(TagSet, tagKeys.cluster) === cluster.id;
  return nics.filter((nic) => !isLeaving(nic));
}

export function describeUsers(nics: readonly NetworkInterface[]): string[] {
  return [...new Set(nics.map(describeUser))];
}

/** EFS owns such an interface, which goes only with its mount target, and says in the description which that is. */
export function mountTargetOf({ Description = '' }: NetworkInterface): string | undefined {
  const [, filesystem, target] = /^EFS mount target for (fs-[\da-f]+) \((fsmt-[\da-f]+)\)$/.exec(Description) ?? [];
  return target && `mount target ${target} of the file system ${filesystem}`;
}

function describeUser(nic: NetworkInterface): string {
  const { NetworkInterfaceId, Attachment, Description } = nic;
  if (Attachment?.InstanceId) return `instance ${Attachment.InstanceId}`;
  return (
    mountTargetOf(nic) ?? `network interface ${NetworkInterfaceId}${Description ? ` (${printable(Description)})` : ''}`
  );
}

/** Names the subnets and security groups that someone else has put in the cluster's VPC, but for those that are `leaving`. */
export async function findAdditions(
  { ec2 }: AwsSession,
  cluster: Cluster,
  leaving: readonly string[] = [],
): Promise<string[]> {
  const vpcs = (await listVpcs(ec2, ownedBy(cluster))).flatMap(({ VpcId }) => VpcId ?? []);
  if (vpcs.length === 0) return [];
  const inVpc = [{ Name: 'vpc-id', Values: vpcs }];
  const [subnets, groups] = await Promise.all([listSubnets(ec2, inVpc), listSecurityGroups(ec2, inVpc)]);
  const isForeign = ({ Tags }: { Tags?: Tag[] }): boolean => tagOf(Tags, tagKeys.cluster) !== cluster.id;
  return [
    ...subnets.filter(isForeign).map(({ SubnetId }) => `subnet ${SubnetId}`),
    ...groups
      .filter((group) => isForeign(group) && group.GroupName !== 'default' && !leaving.includes(group.GroupId ?? ''))
      .map(({ GroupId, GroupName }) => `security group ${GroupId} (${GroupName})`),
  ];
}
