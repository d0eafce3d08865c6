import { MusterError } from '../../../base/errors.ts';
import type { Routing } from '../../../cloud/gateways.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { gatewayOf } from '../../../model/template.ts';
import { findHubParts, noRouter, opensTunnels } from '../network/hub.ts';
import { listInProject, listOwned, type NeutronResources } from '../neutron.ts';
import { requireOwnServer } from '../servers.ts';
import type { OpenStackSession } from '../session.ts';
import { isAmong, readRouteTags } from './route-tags.ts';

export interface GatewayResources {
  router: NeutronResources['router'];
  group: NeutronResources['security_group'];
  /** All in the cluster's network. */
  ports: NeutronResources['port'][];
  /** The gateway's, and its private address. */
  port: NeutronResources['port'];
  nexthop: string;
}

export async function readGatewayResources(
  session: OpenStackSession,
  cluster: Cluster,
  machineId: string,
): Promise<GatewayResources> {
  const [[router], [group], [subnet]] = await Promise.all([
    listOwned(session, 'router', cluster.id),
    listOwned(session, 'security_group', cluster.id),
    listOwned(session, 'subnet', cluster.id),
    requireOwnServer(session, cluster, machineId),
  ]);
  if (!router || !group || !subnet) throw noRouter(cluster);
  const { network_id } = subnet;
  const ports = (await listInProject(session, 'port', { network_id })).filter((it) => it.network_id === network_id);
  const port = ports.find(({ device_id }) => device_id === machineId);
  const nexthop = port?.fixed_ips[0]?.ip_address;
  if (port && nexthop) return { router, group, ports, port, nexthop };
  throw new MusterError(
    'conflict',
    `The server ${machineId} has no port in the network of ${cluster.name}. Wait until it is built, or rebuild it.`,
  );
}

export function letsIn({ security_group_rules: rules }: GatewayResources['group'], range: string): boolean {
  return rules.some((it) => it.direction === 'ingress' && !it.protocol && it.remote_ip_prefix === range);
}

export async function inspect(session: OpenStackSession, cluster: Cluster, machineId: string): Promise<Routing> {
  const { router, group, port, nexthop } = await readGatewayResources(session, cluster, machineId);
  const tagged = readRouteTags(router);
  const ours = tagged.routes.filter((route) => route.nexthop === nexthop);
  const hasPair = (range: string): boolean => port.allowed_address_pairs.some((it) => it.ip_address === range);
  return {
    forwards: tagged.portId === port.id && ours.every(({ destination }) => hasPair(destination)),
    ranges: ours
      .filter((route) => isAmong(router.routes, route) && letsIn(group, route.destination))
      .map(({ destination }) => destination)
      .toSorted(),
    address: await addressOn(session, cluster, port),
  };
}

async function addressOn(
  session: OpenStackSession,
  cluster: Cluster,
  port: GatewayResources['port'],
): Promise<string | null> {
  const hub = gatewayOf(cluster.template);
  if (hub?.role !== 'hub') return null;
  const { addresses, groups } = await findHubParts(session, cluster);
  const isOpen = groups
    .filter(({ id }) => port.security_groups.includes(id))
    .some((group) => group.security_group_rules.some((rule) => opensTunnels(rule, hub.port)));
  return (isOpen && addresses.find(({ port_id }) => port_id === port.id)?.floating_ip_address) || null;
}
