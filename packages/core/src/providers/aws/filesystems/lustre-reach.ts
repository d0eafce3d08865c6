import type { IpPermission, NetworkInterface, RouteTable, SecurityGroup, Subnet } from '@aws-sdk/client-ec2';
import type { FileSystem } from '@aws-sdk/client-fsx';
import { overlap } from '../../../base/cidr.ts';
import { listed } from '../../../base/wording.ts';
import type { Findings } from '../../../cloud/findings.ts';
import type { NetworkPlacement } from '../network/placement.ts';
import { listInterfaces, listRouteTables, listSecurityGroups, listSubnets } from '../network/resources.ts';
import { routeTableOf } from '../network/subnet.ts';
import type { AwsSession } from '../session.ts';
import { tagKeys, tagOf } from '../tags.ts';

type Place = NetworkPlacement['places'][number];

const lustrePort = 988;

/** Whether the pools at `places` can reach a Lustre file system. Only what is certain is a fault. */
export async function checkReach(
  { ec2 }: AwsSession,
  { FileSystemId: id, VpcId, SubnetIds = [], NetworkInterfaceIds = [] }: FileSystem,
  { network, places }: NetworkPlacement,
): Promise<Findings> {
  const join = `Start the cluster in its subnet, with \`network: { existing: [${SubnetIds.join(', ')}] }\`.`;
  if (network.kind === 'own')
    return { faults: [`${id} is in ${VpcId}, which a VPC that Muster makes cannot reach. ${join}`], notes: [] };

  const inVpc = [{ Name: 'vpc-id', Values: [network.vpc] }];
  const servers = await listInterfaces(ec2, [{ Name: 'network-interface-id', Values: NetworkInterfaceIds }]);
  const serverGroups = [
    ...new Set(servers.flatMap(({ Groups = [] }) => Groups.flatMap(({ GroupId }) => GroupId ?? []))),
  ];
  if (serverGroups.length === 0)
    return { faults: [], notes: [`Whether nodes can reach ${id} was not checked, as its interfaces are not listed.`] };
  const [groups, subnets, tables] = await Promise.all([
    listSecurityGroups(ec2, [{ Name: 'vpc-id', Values: [network.vpc, VpcId ?? network.vpc] }]),
    listSubnets(ec2, inVpc),
    VpcId === network.vpc ? null : listRouteTables(ec2, inVpc),
  ]);
  const findings: Findings = { faults: [], notes: [] };
  const poolsWhere = (test: (place: Place) => boolean): string => listed(places.filter(test).map(({ pool }) => pool));

  const unrouted = tables && poolsWhere(({ subnet }) => !isRouted(routeTableOf(subnet, tables), servers));
  if (unrouted) findings.faults.push(`${id} is in ${VpcId}, and the subnet of ${unrouted} has no route to it. ${join}`);
  else if (tables)
    findings.notes.push(
      `${id} is in ${VpcId}. Nodes mount it by its DNS name, which must resolve in ${network.vpc} too.`,
    );

  const rules = groups
    .filter(({ GroupId = '' }) => serverGroups.includes(GroupId))
    .flatMap(({ IpPermissions = [] }) => IpPermissions.filter(coversLustre));
  const shutOut = poolsWhere((place) => !rules.some((rule) => admits(rule, place, subnets)));
  if (shutOut) {
    const own = tables
      ? undefined
      : serverGroups.find((group) => rules.some((rule) => sourcesOf(rule).includes(group)));
    const fix = own
      ? `Add ${own} to \`security_groups\` there.`
      : `Open ports ${lustrePort} and 1018-1023 in ${listed(serverGroups)} to the nodes' subnets.`;
    const isCertain = !rules.some((rule) => mayAdmit(rule, groups));
    findings[isCertain ? 'faults' : 'notes'].push(
      `The security groups of ${id} ${isCertain ? 'do' : 'may'} not admit the nodes of ${shutOut}. ${fix}`,
    );
  }

  const distant = poolsWhere(({ zone }) => !servers.some(({ AvailabilityZone }) => AvailabilityZone === zone));
  if (distant)
    findings.notes.push(`Cost: ${id} is in another zone than ${distant}, and AWS bills the traffic between zones.`);
  return findings;
}

/** A route through a prefix list is taken to lead there. */
function isRouted(table: RouteTable | undefined, servers: readonly NetworkInterface[]): boolean {
  return (table?.Routes ?? []).some(
    ({ DestinationCidrBlock: range, DestinationPrefixListId, GatewayId = '', State }) =>
      State !== 'blackhole' &&
      !/^(local$|igw-|vpce-)/.test(GatewayId) &&
      (DestinationPrefixListId !== undefined ||
        servers.some(({ PrivateIpAddress }) => overlap(range ?? '', `${PrivateIpAddress}/32`))),
  );
}

function coversLustre({ IpProtocol, FromPort = 0, ToPort = 0 }: IpPermission): boolean {
  return IpProtocol === '-1' || (IpProtocol === 'tcp' && FromPort <= lustrePort && lustrePort <= ToPort);
}

function sourcesOf({ UserIdGroupPairs = [] }: IpPermission): string[] {
  return UserIdGroupPairs.flatMap(({ GroupId }) => GroupId ?? []);
}

function admits(rule: IpPermission, { subnet, securityGroups }: Place, subnets: readonly Subnet[]): boolean {
  const range = subnets.find(({ SubnetId }) => SubnetId === subnet)?.CidrBlock ?? '';
  return (
    sourcesOf(rule).some((group) => securityGroups.includes(group)) ||
    (rule.IpRanges ?? []).some(({ CidrIp = '' }) => overlap(CidrIp, range))
  );
}

/** A prefix list is not read, and a cluster's group may be that of the one that is being edited. */
function mayAdmit(rule: IpPermission, groups: readonly SecurityGroup[]): boolean {
  return (
    (rule.PrefixListIds ?? []).length > 0 ||
    groups.some(({ GroupId = '', Tags }) => sourcesOf(rule).includes(GroupId) && tagOf(Tags, tagKeys.cluster))
  );
}
