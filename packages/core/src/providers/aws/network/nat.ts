import { DescribeAddressesCommand, type NatGateway, ReleaseAddressCommand, type RouteTable } from '@aws-sdk/client-ec2';
import { listed } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { StackEventReader } from '../cloudformation/events.ts';
import { stableStatus, waitForStack } from '../cloudformation/wait.ts';
import { explain } from '../errors.ts';
import type { AwsSession } from '../session.ts';
import { ownedBy, tagKeys, tagOf } from '../tags.ts';
import { describeUsers, findNetworkUsers, mountTargetOf } from './blockers.ts';
import { deleteNatGateways, unlessGone } from './leftovers.ts';
import { findStack, stateOf } from './listing.ts';
import { redeploy } from './redeploy.ts';
import { listNatGateways, listRouteTables, liveNatGateways } from './resources.ts';
import { routeTableOf } from './subnet.ts';
import { natAddressSuffix, natDeletedOutput, natResources } from './template.ts';

/** For a network that cannot be deleted: ends the bill for its NAT gateway, unless others may need it. Says what it did. */
export async function deleteIdleNat(session: AwsSession, cluster: Cluster, watch: NetworkWatch): Promise<string[]> {
  const gateways = await liveNatGateways(session.ec2, cluster.id).catch(() => undefined);
  if (!gateways) return [];
  try {
    if (gateways.length > 0) {
      const users = await findNatUsers(session, cluster, gateways);
      if (users.length > 0) return [`The NAT gateway was kept, since ${listed(users)} may be using it.`];
      await takeOutOfStack(session, cluster, watch);
      // An update succeeds even if it fails to delete a resource, and a stack that failed takes none.
      await deleteNatGateways(session, cluster, watch.signal);
    }
    await releaseNatAddress(session, cluster);
    return gateways.length > 0 ? ['The NAT gateway and its address were deleted.'] : [];
  } catch (error) {
    watch.signal.throwIfAborted();
    return [explain(error, 'delete the NAT gateway and its address', session.settings).message];
  }
}

/**
 * Whatever has an interface in a subnet that is routed to a gateway, and another's route to one, which `prepare` would
 * not point at a new gateway. An endpoint or a mount target only takes connections.
 */
async function findNatUsers(session: AwsSession, cluster: Cluster, gateways: NatGateway[]): Promise<string[]> {
  const inVpc = [{ Name: 'vpc-id', Values: gateways.flatMap(({ VpcId }) => VpcId ?? []) }];
  const [nics, tables, allGateways] = await Promise.all([
    findNetworkUsers(session, cluster),
    listRouteTables(session.ec2, inVpc),
    listNatGateways(session.ec2, [...inVpc, { Name: 'state', Values: ['pending', 'available'] }]),
  ]);
  const isOwn = (id?: string): boolean => gateways.some(({ NatGatewayId }) => NatGatewayId === id);
  const leadsOut = (table?: RouteTable): boolean => table?.Routes?.some((route) => isOwn(route.NatGatewayId)) ?? false;
  const isBehind = ({ SubnetId = '' }: { SubnetId?: string }): boolean => leadsOut(routeTableOf(SubnetId, tables));
  return [
    ...describeUsers(
      nics.filter((nic) => nic.InterfaceType !== 'vpc_endpoint' && !mountTargetOf(nic) && isBehind(nic)),
    ),
    ...allGateways
      .filter((it) => !isOwn(it.NatGatewayId) && isBehind(it))
      .map((it) => `NAT gateway ${it.NatGatewayId}`),
    ...tables
      .filter((table) => leadsOut(table) && tagOf(table.Tags, tagKeys.cluster) !== cluster.id)
      .map((table) => `route table ${table.RouteTableId}`),
  ];
}

/** Through the stack, so that it stays true to what exists, and `prepare` can put the gateway back. */
async function takeOutOfStack(session: AwsSession, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  const stack = await findStack(session, cluster);
  if (stack && !stableStatus.test(stack.status)) {
    // It may yet end ready, and would then count on a gateway that is gone.
    await waitForStack(session, { stackId: stack.id, reader: new StackEventReader(session, stack.id) }, watch);
    return takeOutOfStack(session, cluster, watch);
  }
  if (!stack || stateOf(stack) !== 'ready') return;
  await redeploy(session, { cluster, stack }, watch, ({ Resources, Outputs, ...rest }) => ({
    ...rest,
    Resources: Object.fromEntries(Object.entries(Resources).filter(([name]) => !natResources.includes(name))),
    Outputs: { ...Outputs, [natDeletedOutput]: { Value: 'true' } },
  }));
}

async function releaseNatAddress({ ec2 }: AwsSession, cluster: Cluster): Promise<void> {
  const { Addresses = [] } = await ec2.send(new DescribeAddressesCommand({ Filters: ownedBy(cluster) }));
  for (const { AllocationId, Tags } of Addresses) {
    if (tagOf(Tags, tagKeys.cluster) === cluster.id && tagOf(Tags, tagKeys.name)?.endsWith(natAddressSuffix))
      await unlessGone(ec2.send(new ReleaseAddressCommand({ AllocationId })));
  }
}
