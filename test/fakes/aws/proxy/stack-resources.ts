import type { Clients } from '../clients.ts';

export type Resources = Record<string, { Type: string; Properties: any }>;

/** The ids of a stack's resources, by their names in the template. */
export async function physicalIds({ ec2 }: Clients, stackId: string): Promise<Map<string, string>> {
  const { Tags = [] } = await ec2.describeTags({ Filters: [{ Name: 'key', Values: ['aws:cloudformation:*'] }] });
  const members = new Set(Tags.filter((tag) => tag.Value === stackId).map((tag) => tag.ResourceId));
  const names = Tags.filter((tag) => members.has(tag.ResourceId) && tag.Key === 'aws:cloudformation:logical-id');
  return new Map(names.map((tag) => [tag.Value!, tag.ResourceId!]));
}

/** moto notes a stack's route table associations without making them, ignores its outbound rules, and does not tag its addresses. */
export async function completeResources(
  { ec2 }: Clients,
  resources: Resources,
  ids: Map<string, string>,
  outputs: { OutputKey?: string; OutputValue?: string }[],
): Promise<void> {
  for (const [name, { Type, Properties }] of Object.entries(resources)) {
    if (Type === 'AWS::EC2::SubnetRouteTableAssociation') {
      await ec2.associateRouteTable({
        RouteTableId: ids.get(Properties.RouteTableId.Ref),
        SubnetId: ids.get(Properties.SubnetId.Ref),
      });
    } else if (Type === 'AWS::EC2::SecurityGroupEgress') {
      await letOut({ ec2 }, ids.get(Properties.GroupId.Ref)!, ids.get(Properties.DestinationSecurityGroupId.Ref)!);
    } else if (Type === 'AWS::EC2::EIP') {
      const id = outputs.find(({ OutputKey }) => OutputKey === name)?.OutputValue;
      if (!id) continue;
      ids.set(name, id);
      await ec2.createTags({ Resources: [id], Tags: Properties.Tags });
    } else if (Type === 'AWS::EC2::NatGateway') {
      const { NatGateways } = await ec2.describeNatGateways({ NatGatewayIds: [ids.get(name)!] });
      const address = resources[Properties.AllocationId['Fn::GetAtt'][0]];
      await ec2.createTags({
        Resources: [NatGateways![0].NatGatewayAddresses![0].AllocationId!],
        Tags: address.Properties.Tags,
      });
    }
  }
}

/** CloudFormation deletes a group's default outbound rule as it adds another. */
export async function letOut({ ec2 }: Pick<Clients, 'ec2'>, GroupId: string, to: string): Promise<void> {
  const all = { IpProtocol: '-1' };
  await ec2.revokeSecurityGroupEgress({ GroupId, IpPermissions: [{ ...all, IpRanges: [{ CidrIp: '0.0.0.0/0' }] }] });
  await ec2.authorizeSecurityGroupEgress({ GroupId, IpPermissions: [{ ...all, UserIdGroupPairs: [{ GroupId: to }] }] });
}

const withPrefix = (ids: Map<string, string>, prefix: string) => [...ids].filter(([, id]) => id.startsWith(prefix));

/** The first resource that something outside the stack depends on, which moto would delete regardless. */
export async function findPinned(
  { ec2 }: Clients,
  ids: Map<string, string>,
): Promise<[name: string, id: string] | undefined> {
  const own = new Set<string | undefined>(ids.values());
  const { NatGateways = [] } = await ec2.describeNatGateways();
  for (const nat of NatGateways.filter(({ NatGatewayId }) => own.has(NatGatewayId)))
    own.add(nat.NatGatewayAddresses![0].NetworkInterfaceId);
  const { NetworkInterfaces = [] } = await ec2.describeNetworkInterfaces();
  const { SecurityGroups = [] } = await ec2.describeSecurityGroups();
  const { Subnets = [] } = await ec2.describeSubnets();
  const inUse = new Set([
    ...NetworkInterfaces.filter((card) => !own.has(card.NetworkInterfaceId)).flatMap((card) => [
      card.SubnetId,
      ...card.Groups!.map((group) => group.GroupId),
    ]),
    ...SecurityGroups.filter((group) => !own.has(group.GroupId) && group.GroupName !== 'default').map(
      (group) => group.VpcId,
    ),
    ...Subnets.filter((subnet) => !own.has(subnet.SubnetId)).map((subnet) => subnet.VpcId),
  ]);
  return [...ids].find(([, id]) => inUse.has(id));
}

/** With its address, which may have been released already, and the interface that moto would keep. */
export async function deleteNatGateway({ ec2 }: Pick<Clients, 'ec2'>, NatGatewayId: string): Promise<void> {
  const { NatGateways } = await ec2.describeNatGateways({ NatGatewayIds: [NatGatewayId] });
  const { AllocationId, NetworkInterfaceId } = NatGateways![0].NatGatewayAddresses![0];
  await ec2.deleteNatGateway({ NatGatewayId });
  const { Addresses = [] } = await ec2.describeAddresses();
  if (Addresses.some((address) => address.AllocationId === AllocationId)) await ec2.releaseAddress({ AllocationId });
  await ec2.deleteNetworkInterface({ NetworkInterfaceId });
}

/** Deletes the gateways, addresses and route tables that moto would leave, then has it delete the rest. */
export async function deleteResources(
  { ec2, cloudformation }: Clients,
  stackId: string,
  ids: Map<string, string>,
  added: string[],
): Promise<void> {
  for (const [, RouteTableId] of withPrefix(ids, 'rtb-')) {
    const { RouteTables } = await ec2.describeRouteTables({ RouteTableIds: [RouteTableId] });
    for (const association of RouteTables![0].Associations ?? []) {
      await ec2.disassociateRouteTable({ AssociationId: association.RouteTableAssociationId });
    }
    await ec2.deleteRouteTable({ RouteTableId });
  }
  for (const [, id] of withPrefix(ids, 'nat-')) await deleteNatGateway({ ec2 }, id);
  const { Addresses = [] } = await ec2.describeAddresses();
  for (const [, AllocationId] of withPrefix(ids, 'eipalloc-')) {
    if (Addresses.some((address) => address.AllocationId === AllocationId)) await ec2.releaseAddress({ AllocationId });
  }
  for (const [, InternetGatewayId] of withPrefix(ids, 'igw-')) {
    const { InternetGateways } = await ec2.describeInternetGateways({ InternetGatewayIds: [InternetGatewayId] });
    for (const { VpcId } of InternetGateways![0].Attachments ?? [])
      await ec2.detachInternetGateway({ InternetGatewayId, VpcId });
    await ec2.deleteInternetGateway({ InternetGatewayId });
  }
  for (const id of added)
    await (id.startsWith('sg-') ? ec2.deleteSecurityGroup({ GroupId: id }) : ec2.deleteSubnet({ SubnetId: id }));
  await cloudformation.deleteStack({ StackName: stackId });
}
