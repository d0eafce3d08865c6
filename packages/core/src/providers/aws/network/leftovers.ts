import {
  DeleteInternetGatewayCommand,
  DeleteNatGatewayCommand,
  DeleteRouteTableCommand,
  DeleteSecurityGroupCommand,
  DeleteSubnetCommand,
  DeleteVpcCommand,
  DescribeAddressesCommand,
  DetachInternetGatewayCommand,
  DisassociateRouteTableCommand,
  ReleaseAddressCommand,
  type Tag,
} from '@aws-sdk/client-ec2';
import { poll } from '../../../base/retry.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { pollBackOff } from '../cloudformation/wait.ts';
import { tolerating } from '../errors.ts';
import type { AwsSession } from '../session.ts';
import { ownedBy, tagKeys, tagOf } from '../tags.ts';
import {
  listInternetGateways,
  listNatGateways,
  listRouteTables,
  listSecurityGroups,
  listSubnets,
  listVpcs,
} from './resources.ts';

/**
 * A stack that was deleted by force, or told to retain a resource, leaves parts behind, and some are billed.
 * This deletes those that carry the cluster's tag, each before what it depends on. Volumes and snapshots are not among them.
 */
export async function deleteLeftovers(
  { ec2, clock }: AwsSession,
  cluster: Cluster,
  signal: AbortSignal,
): Promise<void> {
  const owned = ownedBy(cluster);
  const ours = async <Part extends { Tags?: Tag[] }>(listing: Promise<Part[]>): Promise<Part[]> =>
    (await listing).filter(({ Tags }) => tagOf(Tags, tagKeys.cluster) === cluster.id);
  const liveNatGateways = async (): Promise<string[]> =>
    (await ours(listNatGateways(ec2, owned))).flatMap(({ NatGatewayId, State }) =>
      State === 'deleted' || State === 'failed' ? [] : (NatGatewayId ?? []),
    );
  const [natGateways, addresses, groups, subnets, tables, gateways, vpcs] = await Promise.all([
    liveNatGateways(),
    ours(ec2.send(new DescribeAddressesCommand({ Filters: owned })).then(({ Addresses = [] }) => Addresses)),
    ours(listSecurityGroups(ec2, owned)),
    ours(listSubnets(ec2, owned)),
    ours(listRouteTables(ec2, owned)),
    ours(listInternetGateways(ec2, owned)),
    ours(listVpcs(ec2, owned)),
  ]);
  signal.throwIfAborted();

  for (const NatGatewayId of natGateways) await unlessGone(ec2.send(new DeleteNatGatewayCommand({ NatGatewayId })));
  if (natGateways.length > 0)
    await poll({ clock, signal, pauseMs: pollBackOff }, liveNatGateways, (live) => live.length === 0);
  for (const { AllocationId } of addresses) await unlessGone(ec2.send(new ReleaseAddressCommand({ AllocationId })));
  for (const { GroupId } of groups) await unlessGone(ec2.send(new DeleteSecurityGroupCommand({ GroupId })));
  for (const { RouteTableId, Associations = [] } of tables) {
    // The main table goes with its VPC, and cannot go before.
    if (Associations.some(({ Main }) => Main)) continue;
    for (const { RouteTableAssociationId: AssociationId } of Associations) {
      await unlessGone(ec2.send(new DisassociateRouteTableCommand({ AssociationId })));
    }
    await unlessGone(ec2.send(new DeleteRouteTableCommand({ RouteTableId })));
  }
  for (const { SubnetId } of subnets) await unlessGone(ec2.send(new DeleteSubnetCommand({ SubnetId })));
  for (const { InternetGatewayId, Attachments = [] } of gateways) {
    for (const { VpcId } of Attachments)
      await unlessGone(ec2.send(new DetachInternetGatewayCommand({ InternetGatewayId, VpcId })));
    await unlessGone(ec2.send(new DeleteInternetGatewayCommand({ InternetGatewayId })));
  }
  for (const { VpcId } of vpcs) await unlessGone(ec2.send(new DeleteVpcCommand({ VpcId })));
}

/** A listing can still show what the stack has just deleted. */
function unlessGone(deletion: Promise<unknown>): Promise<unknown> {
  return tolerating(/(NotFound|NotAttached)$/, deletion);
}
