import { cloudTagsOf } from '../../../cloud/cloud-tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { gatewayOf } from '../../../model/template.ts';
import { detailsOf, type PlannedSubnet } from '../details.ts';
import { clusterTags, tagKeys, toTagList } from '../tags.ts';
import { withRecoveryMetadata } from './recovery-metadata.ts';
import { withWriterParameters } from './writer-parameters.ts';

interface CfnResource {
  Type: string;
  DependsOn?: string;
  Properties: Record<string, unknown>;
}
type CfnResources = Record<string, CfnResource>;
type Reference = { Ref: string };

export const securityGroupOutput = 'SecurityGroup';
/** The security group that a node with an EFA is in, beside the cluster's. */
export const fabricGroupOutput = 'FabricGroup';
/** The id of a hub's Elastic IP, and that of the security group which only its gateway is in. */
export const hubOutputs = { address: 'GatewayAddress', group: 'TunnelGroup' } as const;

/** The NAT gateway, its address and the route to it. */
export const natResources = ['NatAddress', 'NatGateway', 'PrivateRoute'];
/** Ends the `Name` of the NAT gateway's address. */
export const natAddressSuffix = '-nat';
/** A stack has this output while a destroy that was blocked has taken `natResources` out of it. */
export const natDeletedOutput = 'NatGatewayDeleted';

const ref = (name: string): Reference => ({ Ref: name });
const attachment = 'GatewayAttachment';

/** The CloudFormation template of a cluster's network, as JSON. */
export function stackTemplate(cluster: Cluster): string {
  return withRecoveryMetadata(withWriterParameters(networkTemplate(cluster), securityGroupOutput), cluster);
}

export function networkTemplate(cluster: Cluster): { Resources: CfnResources; Outputs: Record<string, unknown> } {
  const { network } = detailsOf(cluster);
  const subnets = network.kind === 'own' ? network.subnets : [];
  const template = {
    AWSTemplateFormatVersion: '2010-09-09',
    Description: `The network of the Muster cluster ${cluster.name}`,
    Resources:
      network.kind === 'own'
        ? {
            ...vpc(cluster, network.cidr),
            ...publicSide(cluster, subnets),
            ...privateSide(cluster, subnets),
            ...firewall(cluster, ref('Vpc')),
            ...(isHub(cluster) && hubParts(cluster)),
          }
        : firewall(cluster, network.vpc),
    Outputs: Object.fromEntries(Object.entries(outputsOf(cluster, subnets)).map(([name, Value]) => [name, { Value }])),
  };
  return template;
}

/** Launches read the outputs that are named after resources. The others are for users' stacks to build on. */
function outputsOf(cluster: Cluster, subnets: PlannedSubnet[]): Record<string, unknown> {
  const { network, pools, fabric } = detailsOf(cluster);
  const outputs: Record<string, unknown> = {
    VpcId: network.kind === 'own' ? ref('Vpc') : network.vpc,
    SecurityGroupId: ref(securityGroupOutput),
    [securityGroupOutput]: ref(securityGroupOutput),
    ...(fabric && { [fabricGroupOutput]: ref(fabricGroupOutput) }),
    ...(isHub(cluster) && {
      [hubOutputs.address]: { 'Fn::GetAtt': [hubOutputs.address, 'AllocationId'] },
      [hubOutputs.group]: ref(hubOutputs.group),
    }),
  };
  for (const { name } of subnets) outputs[name] = ref(name);
  const main = subnets[0] ? ref(subnets[0].name) : pools[0]?.subnet;
  return main === undefined ? outputs : { ...outputs, SubnetId: main };
}

function tags(cluster: Cluster, suffix = ''): unknown {
  return toTagList({ ...cloudTagsOf(cluster.cloud), ...clusterTags(cluster), [tagKeys.name]: cluster.name + suffix });
}

function vpc(cluster: Cluster, cidr: string): CfnResources {
  return {
    Vpc: {
      Type: 'AWS::EC2::VPC',
      Properties: { CidrBlock: cidr, EnableDnsSupport: true, EnableDnsHostnames: true, Tags: tags(cluster) },
    },
    InternetGateway: { Type: 'AWS::EC2::InternetGateway', Properties: { Tags: tags(cluster) } },
    [attachment]: {
      Type: 'AWS::EC2::VPCGatewayAttachment',
      Properties: { VpcId: ref('Vpc'), InternetGatewayId: ref('InternetGateway') },
    },
  };
}

function publicSide(cluster: Cluster, subnets: PlannedSubnet[]): CfnResources {
  const members = subnets.filter(({ side }) => side === 'public');
  return routed(cluster, 'Public', members, { GatewayId: ref('InternetGateway') });
}

function privateSide(cluster: Cluster, subnets: PlannedSubnet[]): CfnResources {
  const members = subnets.filter(({ side }) => side === 'private');
  const host = subnets.find(({ side }) => side === 'public');
  if (members.length === 0 || !host) return {};
  return {
    NatAddress: {
      Type: 'AWS::EC2::EIP',
      DependsOn: attachment,
      Properties: { Domain: 'vpc', Tags: tags(cluster, natAddressSuffix) },
    },
    NatGateway: {
      Type: 'AWS::EC2::NatGateway',
      Properties: {
        SubnetId: ref(host.name),
        AllocationId: { 'Fn::GetAtt': ['NatAddress', 'AllocationId'] },
        Tags: tags(cluster),
      },
    },
    ...routed(cluster, 'Private', members, { NatGatewayId: ref('NatGateway') }),
  };
}

function isHub({ template }: Cluster): boolean {
  return gatewayOf(template)?.role === 'hub';
}

/** These outlast any one gateway node, and are handed to each in turn. */
function hubParts(cluster: Cluster): CfnResources {
  return {
    [hubOutputs.address]: {
      Type: 'AWS::EC2::EIP',
      DependsOn: attachment,
      Properties: { Domain: 'vpc', Tags: tags(cluster, '-gateway') },
    },
    [hubOutputs.group]: {
      Type: 'AWS::EC2::SecurityGroup',
      Properties: {
        GroupDescription: `The tunnels of ${cluster.name}`,
        VpcId: ref('Vpc'),
        Tags: tags(cluster, '-tunnels'),
      },
    },
  };
}

/** Subnets that share one default route. */
function routed(
  cluster: Cluster,
  prefix: string,
  subnets: PlannedSubnet[],
  outboundRoute: Record<string, Reference>,
): CfnResources {
  const table = `${prefix}RouteTable`;
  const resources: CfnResources = {
    [table]: {
      Type: 'AWS::EC2::RouteTable',
      Properties: { VpcId: ref('Vpc'), Tags: tags(cluster, `-${prefix.toLowerCase()}`) },
    },
    [`${prefix}Route`]: {
      Type: 'AWS::EC2::Route',
      // A route that is made before its gateway is attached fails now and then.
      DependsOn: attachment,
      Properties: { RouteTableId: ref(table), DestinationCidrBlock: '0.0.0.0/0', ...outboundRoute },
    },
  };
  for (const { name, cidr, zone, side } of subnets) {
    resources[name] = {
      Type: 'AWS::EC2::Subnet',
      Properties: {
        VpcId: ref('Vpc'),
        CidrBlock: cidr,
        AvailabilityZone: zone,
        Tags: tags(cluster, `-${side}-${zone}`),
      },
    };
    resources[`${name}Routing`] = {
      Type: 'AWS::EC2::SubnetRouteTableAssociation',
      Properties: { SubnetId: ref(name), RouteTableId: ref(table) },
    };
  }
  return resources;
}

function firewall(cluster: Cluster, vpcId: string | Reference): CfnResources {
  const ssh = [...new Set(cluster.template.network.sshFrom)].map((CidrIp) => ({
    IpProtocol: 'tcp',
    FromPort: 22,
    ToPort: 22,
    CidrIp,
  }));
  return {
    [securityGroupOutput]: {
      Type: 'AWS::EC2::SecurityGroup',
      Properties: {
        GroupDescription: `The nodes of ${cluster.name}`,
        VpcId: vpcId,
        SecurityGroupIngress: ssh,
        Tags: tags(cluster),
      },
    },
    // A group cannot name itself in its own rules.
    TrafficWithinCluster: {
      Type: 'AWS::EC2::SecurityGroupIngress',
      Properties: {
        GroupId: ref(securityGroupOutput),
        SourceSecurityGroupId: ref(securityGroupOutput),
        IpProtocol: '-1',
      },
    },
    ...(detailsOf(cluster).fabric && fabricFirewall(cluster, vpcId)),
  };
}

/**
 * An EFA's traffic has no IP address, so only rules that name a group let it in and out. The group is a second one,
 * because CloudFormation deletes a group's default outbound rule when it adds another.
 */
function fabricFirewall(cluster: Cluster, vpcId: string | Reference): CfnResources {
  const group = ref(fabricGroupOutput);
  return {
    [fabricGroupOutput]: {
      Type: 'AWS::EC2::SecurityGroup',
      Properties: { GroupDescription: `The EFAs of ${cluster.name}`, VpcId: vpcId, Tags: tags(cluster, '-fabric') },
    },
    FabricIn: {
      Type: 'AWS::EC2::SecurityGroupIngress',
      Properties: { GroupId: group, SourceSecurityGroupId: group, IpProtocol: '-1' },
    },
    FabricOut: {
      Type: 'AWS::EC2::SecurityGroupEgress',
      Properties: { GroupId: group, DestinationSecurityGroupId: group, IpProtocol: '-1' },
    },
  };
}
