import { get as getInterface } from '@azure/arm-network/api/networkInterfaces';
import { get as getSecurityGroup } from '@azure/arm-network/api/networkSecurityGroups';
import { get as getAddress } from '@azure/arm-network/api/publicIPAddresses';
import { get as getRouteTable } from '@azure/arm-network/api/routeTables';
import { get as getSubnet } from '@azure/arm-network/api/subnets';
import type {
  NetworkInterface,
  NetworkSecurityGroup,
  PublicIPAddress,
  Route,
  RouteTable,
  SecurityRule,
  Subnet,
} from '@azure/arm-network/models/common';
import { MusterError } from '../../../base/errors.ts';
import type { Routing } from '../../../cloud/gateways.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { requireNode } from '../editing/nodes.ts';
import { unlessMissing } from '../errors.ts';
import { findGroup } from '../groups.ts';
import { isSame, placeOf } from '../ids.ts';
import { primaryOf } from '../machines.ts';
import { partNames } from '../names.ts';
import { type NetworkIds, networkIdsOf } from '../network/template.ts';
import type { AzureSession } from '../session.ts';
import { covers, isGateways, rangeRules, tunnelRule } from './rules.ts';

/** The resources that make one machine its cluster's router. */
export interface GatewayResources {
  networkIds: NetworkIds;
  cidr: string;
  /** Undefined unless it is a hub. */
  port: number | undefined;
  ip: string;
  nic: NetworkInterface;
  subnet: Subnet;
  securityGroup: NetworkSecurityGroup;
  table: RouteTable | undefined;
  address: PublicIPAddress | undefined;
}

export async function readGatewayResources(
  session: AzureSession,
  cluster: Cluster,
  machineId: string,
): Promise<GatewayResources> {
  const { arm, settings } = session;
  const { network } = cluster.template;
  if (network.kind !== 'own' || !network.gateway)
    throw new MusterError('invalid', `${cluster.name} has no gateway. Give its network one with \`gateway:\`.`);
  const [vm, group] = await Promise.all([requireNode(session, cluster, machineId), findGroup(session, cluster)]);
  if (!group)
    throw new MusterError('conflict', `The network of ${cluster.name} is missing. Make it with \`muster up\`.`);
  const networkIds = networkIdsOf(cluster, settings.subscription, group.name);
  const nicId = primaryOf(vm.networkProfile?.networkInterfaces)?.id;
  const [nic, subnet, securityGroup, table, address] = await Promise.all([
    nicId === undefined ? undefined : getInterface(arm, ...placeOf(nicId)),
    getSubnet(arm, group.name, partNames.network, partNames.subnet),
    getSecurityGroup(arm, ...placeOf(networkIds.securityGroup)),
    unlessMissing(getRouteTable(arm, ...placeOf(networkIds.routeTable))),
    unlessMissing(getAddress(arm, ...placeOf(networkIds.hubAddress))),
  ]);
  const ip = primaryOf(nic?.ipConfigurations)?.privateIPAddress;
  if (!nic || !ip)
    throw new MusterError('conflict', `The gateway of ${cluster.name} has no address yet. Try again once it runs.`);
  const port = network.gateway.role === 'hub' ? network.gateway.port : undefined;
  return { networkIds, cidr: network.cidr, port, ip, nic, subnet, securityGroup, table, address };
}

export function leadsTo(ip: string, { nextHopType, nextHopIpAddress }: Route): boolean {
  return isSame(nextHopType, 'VirtualAppliance') && nextHopIpAddress === ip;
}

export function holdsHubAddress({ networkIds }: GatewayResources, { ipConfigurations }: NetworkInterface): boolean {
  return isSame(primaryOf(ipConfigurations)?.publicIPAddress?.id, networkIds.hubAddress);
}

/** A resource whose last change failed shows what was asked for, and may not act on it. */
export function isProvisioned(resource: { provisioningState?: string | undefined } | undefined): boolean {
  return isSame(resource?.provisioningState, 'Succeeded');
}

export function routingOf(current: GatewayResources): Routing {
  const { networkIds, cidr, port, ip, nic, subnet, securityGroup, table, address } = current;
  const allows = (wanted: SecurityRule): boolean =>
    isProvisioned(securityGroup) && (securityGroup.securityRules ?? []).some((rule) => covers(rule, wanted));
  const isJoined =
    isProvisioned(subnet) && isProvisioned(table) && isSame(subnet.routeTable?.id, networkIds.routeTable);
  const ranges = ((isJoined && table?.routes) || [])
    .filter((route) => isGateways(route) && leadsTo(ip, route))
    .flatMap(({ addressPrefix }) => addressPrefix ?? [])
    .filter((range) => rangeRules(cidr, [range]).every(allows));
  const isOpen =
    port !== undefined && isProvisioned(nic) && holdsHubAddress(current, nic) && allows(tunnelRule(ip, port));
  return {
    forwards: isProvisioned(nic) && nic.enableIPForwarding === true,
    ranges: ranges.toSorted(),
    address: (isOpen && address?.ipAddress) || null,
  };
}
