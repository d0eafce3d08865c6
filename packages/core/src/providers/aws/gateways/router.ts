import {
  AssociateAddressCommand,
  AuthorizeSecurityGroupIngressCommand,
  DescribeAddressesCommand,
  ModifyInstanceAttributeCommand,
  ModifyNetworkInterfaceAttributeCommand,
  RevokeSecurityGroupIngressCommand,
  type Address,
  type GroupIdentifier,
  type Instance,
  type IpPermission,
  type SecurityGroup,
} from '@aws-sdk/client-ec2';
import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { gatewayOf } from '../../../model/template.ts';
import { tolerating } from '../errors.ts';
import { findMachines, requireNode } from '../machines.ts';
import { findStack } from '../network/listing.ts';
import { listInterfaces, listSecurityGroups } from '../network/resources.ts';
import { hubOutputs } from '../network/template.ts';
import type { AwsSession } from '../session.ts';
import type { AwsJob } from '../wait.ts';

/** The node that forwards for its cluster. */
export interface GatewayInstance {
  instance: Instance;
  /** The id of its first network interface. */
  nic: string;
  /** That interface's security groups. */
  groups: string[];
  hub: Hub | null;
}

/** What a hub's stack holds for its gateway. */
interface Hub {
  port: number;
  address: Address;
  group: SecurityGroup;
}

const tunnelMark = 'muster:tunnels';

export async function findRouter(session: AwsSession, cluster: Cluster, id: string): Promise<GatewayInstance> {
  const [instance, hub] = await Promise.all([requireNode(session, cluster, id), findHub(session, cluster)]);
  const { NetworkInterfaceId: nic, Groups } =
    instance.NetworkInterfaces?.find(({ Attachment }) => Attachment?.DeviceIndex === 0) ?? {};
  if (nic === undefined)
    throw new MusterError(
      'conflict',
      `${id} has no network interface any more. Rebuild the gateway of ${cluster.name}.`,
    );
  return { instance, nic, groups: idsOf(Groups), hub };
}

async function findHub(session: AwsSession, cluster: Cluster): Promise<Hub | null> {
  const gateway = gatewayOf(cluster.template);
  if (gateway?.role !== 'hub') return null;
  const outputs = (await findStack(session, cluster))?.outputs;
  const only = (Name: string, output: string): { Name: string; Values: string[] }[] => [
    { Name, Values: [outputs?.[output] ?? 'none'] },
  ];
  const [{ Addresses: [address] = [] }, [group]] = await Promise.all([
    session.ec2.send(new DescribeAddressesCommand({ Filters: only('allocation-id', hubOutputs.address) })),
    listSecurityGroups(session.ec2, only('group-id', hubOutputs.group)),
  ]);
  if (address && group) return { port: gateway.port, address, group };
  throw new MusterError(
    'conflict',
    `The stack of ${cluster.name} has no ${address ? 'security group' : 'Elastic IP'} for its gateway. If it was deleted by hand, start another hub.`,
  );
}

/** A hub's reserved address, if tunnels can come in by it. */
export function reachableAt({ instance, groups, hub }: GatewayInstance): string | null {
  if (!hub || !holds(instance, hub)) return null;
  const isOpen = groups.includes(hub.group.GroupId ?? '') && openPorts(hub).includes(hub.port);
  return isOpen ? (hub.address.PublicIp ?? null) : null;
}

/** By the instance's own listing, which can lag behind the address's, and is the one that SSH goes by. */
function holds(instance: Instance, { address }: Hub): boolean {
  return instance.PublicIpAddress === address.PublicIp;
}

/** Turns off the source/destination check and, in a hub, attaches the Elastic IP and opens the tunnel port. */
export async function configureGateway(
  job: AwsJob,
  cluster: Cluster,
  { instance, nic, groups, hub }: GatewayInstance,
): Promise<void> {
  const { ec2 } = job;
  const { InstanceId } = instance;
  job.watch.signal.throwIfAborted();
  if (instance.SourceDestCheck !== false)
    await ec2.send(new ModifyInstanceAttributeCommand({ InstanceId, SourceDestCheck: { Value: false } }));
  if (!hub) return;

  await openPort(job, hub);
  const { GroupId: group = '' } = hub.group;
  if (!groups.includes(group)) await setGroups(job, nic, [...groups, group]);
  if (!holds(instance, hub)) {
    const { AllocationId } = hub.address;
    await ec2.send(new AssociateAddressCommand({ AllocationId, NetworkInterfaceId: nic, AllowReassociation: true }));
  }
  await closeOthers(job, cluster, group, nic);
}

/** Takes the group from any earlier gateway that still exists. */
async function closeOthers(job: AwsJob, cluster: Cluster, group: string, nic: string): Promise<void> {
  const members = await listInterfaces(job.ec2, [{ Name: 'group-id', Values: [group] }]);
  for (const { NetworkInterfaceId: other = nic, Attachment, Groups } of members) {
    if (other === nic || !Attachment?.InstanceId) continue;
    const [machine] = await findMachines(job, [Attachment.InstanceId]);
    if (machine?.clusterId !== cluster.id) continue;
    const rest = idsOf(Groups).filter((id) => id !== group);
    await tolerating(/NotFound$/, setGroups(job, other, rest));
  }
}

function setGroups({ ec2 }: AwsJob, NetworkInterfaceId: string, Groups: string[]): Promise<unknown> {
  return ec2.send(new ModifyNetworkInterfaceAttributeCommand({ NetworkInterfaceId, Groups }));
}

/** To everywhere: laptops roam, and a client's address changes at power off. WireGuard ignores packets from unknown keys. */
async function openPort({ ec2 }: AwsJob, hub: Hub): Promise<void> {
  const rule = (port: number): { GroupId?: string; IpPermissions: IpPermission[] } => ({
    GroupId: hub.group.GroupId,
    IpPermissions: [
      { IpProtocol: 'udp', FromPort: port, ToPort: port, IpRanges: [{ CidrIp: '0.0.0.0/0', Description: tunnelMark }] },
    ],
  });
  const open = openPorts(hub);
  if (!open.includes(hub.port))
    await tolerating(/\.Duplicate$/, ec2.send(new AuthorizeSecurityGroupIngressCommand(rule(hub.port))));
  for (const port of open.filter((other) => other !== hub.port))
    await tolerating(/Permission\.NotFound$/, ec2.send(new RevokeSecurityGroupIngressCommand(rule(port))));
}

function openPorts({ group }: Hub): number[] {
  return (group.IpPermissions ?? []).flatMap(({ IpProtocol, FromPort = 0, IpRanges = [] }) =>
    IpProtocol === 'udp' && IpRanges.some(({ Description }) => Description === tunnelMark) ? FromPort : [],
  );
}

function idsOf(groups: readonly GroupIdentifier[] = []): string[] {
  return groups.flatMap(({ GroupId }) => GroupId ?? []);
}
