import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Routing } from '../../../cloud/gateways.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { stepsOf } from '../events.ts';
import { ensureHubParts } from '../network/hub.ts';
import { hasAddress, release } from '../network/ports.ts';
import { changeRules } from '../network/rules.ts';
import { hasExtension, listInProject, listOwned, type NeutronResources, pathOf, update } from '../neutron.ts';
import type { OpenStackSession } from '../session.ts';
import { gatewayMarkOf, readMark } from '../tags.ts';
import { type GatewayResources, inspect, letsIn, readGatewayResources } from './inspect.ts';
import { type ExtraRoute, isAmong, readRouteTags, writeRouteTags } from './route-tags.ts';

/**
 * The routes are the router's. A subnet's host routes would reach a guest only when it renews its lease, and would
 * lead to a replaced gateway for as long. So packets leave by the router and come back straight from the gateway,
 * which security groups allow: they keep state at each server's port, and that sees both directions.
 */
export async function route(
  session: OpenStackSession,
  cluster: Cluster,
  { machineId, ranges }: { machineId: string; ranges: readonly string[] },
  watch: NetworkWatch,
): Promise<Routing> {
  const step = stepsOf(session, watch, 'UPDATE');
  const resources = await readGatewayResources(session, cluster, machineId);
  const { group, port, nexthop } = resources;
  const before = readRouteTags(resources.router);
  const wanted = [...new Set(ranges)].map((destination) => ({ destination, nexthop }));
  const known = [...before.routes, ...wanted];
  refuseConflictingRoutes(cluster, resources.router, known, ranges);

  const hub = await ensureHubParts(session, cluster, step);
  // Routes are tagged before they are created and until they are deleted, so that a crash leaves nothing unaccounted for.
  const router = await writeRouteTags(session, resources.router, { ...before, routes: known });
  const description = gatewayMarkOf(cluster.id);
  await changeRules(session, step, {
    groupId: group.id,
    description,
    add: wanted.flatMap(({ destination }) => (letsIn(group, destination) ? [] : { remote_ip_prefix: destination })),
    drop: group.security_group_rules.filter(
      (rule) => rule.description === description && !ranges.includes(rule.remote_ip_prefix),
    ),
  });
  const fit = async (it: GatewayResources['port'], pairs: ExtraRoute[]): Promise<void> => {
    const fields = changesTo(it, { known, pairs, groupId: hub?.group.id, isGateway: it === port });
    if (fields) await step("gateway's port", () => update(session, 'port', it.id, fields));
  };
  await fit(port, wanted);
  const add = wanted.filter((it) => !isAmong(router.routes, it));
  const drop = router.routes.filter((it) => isAmong(known, it) && !isAmong(wanted, it));
  if (add.length + drop.length > 0) await step('routes', () => changeRoutes(session, cluster, router, { add, drop }));
  if (hub && hub.address.port_id !== port.id)
    await step("gateway's address", () => moveAddress(session, cluster, { id: hub.address.id, port }, watch));
  for (const other of resources.ports) if (other !== port) await fit(other, []);
  await writeRouteTags(session, router, { routes: wanted, portId: port.id });
  return inspect(session, cluster, machineId);
}

/** Neutron would take a second route for a range, and share the traffic between the two. */
function refuseConflictingRoutes(
  cluster: Cluster,
  router: NeutronResources['router'],
  known: ExtraRoute[],
  ranges: readonly string[],
): void {
  const conflicting = router.routes.find((it) => ranges.includes(it.destination) && !isAmong(known, it));
  if (!conflicting) return;
  const { destination, nexthop } = conflicting;
  const fix = `openstack router unset --route destination=${destination},gateway=${nexthop} ${router.id}`;
  const message = `The router of ${cluster.name} sends ${destination} to ${nexthop}, by a route that is not Muster's. Remove it with \`${fix}\`.`;
  throw new MusterError('conflict', printable(message));
}

/** Undefined if the port is as it should be. */
function changesTo(
  port: GatewayResources['port'],
  desired: { known: ExtraRoute[]; pairs: ExtraRoute[]; groupId: string | undefined; isGateway: boolean },
): object | undefined {
  const { known, pairs, groupId, isGateway } = desired;
  const { allowed_address_pairs: held, security_groups: groups } = port;
  const ours = known.filter(({ nexthop }) => hasAddress(port, nexthop)).map(({ destination }) => destination);
  const ranges = pairs.map(({ destination }) => destination);
  const newPairs = [
    ...held.filter(({ ip_address }) => ranges.includes(ip_address) || !ours.includes(ip_address)),
    ...ranges.filter((range) => !held.some((it) => it.ip_address === range)).map((ip_address) => ({ ip_address })),
  ];
  const newGroups = isGateway ? [...new Set([groups, groupId ?? []].flat())] : groups.filter((id) => id !== groupId);
  const fields = {
    ...(!isDeepStrictEqual(newPairs, held) && { allowed_address_pairs: newPairs }),
    ...(!isDeepStrictEqual(newGroups, groups) && { security_groups: newGroups }),
  };
  return Object.keys(fields).length > 0 ? fields : undefined;
}

async function changeRoutes(
  session: OpenStackSession,
  cluster: Cluster,
  { id }: NeutronResources['router'],
  { add, drop }: { add: ExtraRoute[]; drop: ExtraRoute[] },
): Promise<void> {
  if (await hasExtension(session, 'extraroute-atomic')) {
    for (const [verb, routes] of Object.entries({ add_extraroutes: add, remove_extraroutes: drop })) {
      const path = `${pathOf('router', id)}/${verb}`;
      if (routes.length > 0)
        await session.send({ service: 'network', method: 'PUT', path, body: { router: { routes } } });
    }
    return;
  }
  // Only the whole list can be set, so it is read at the last moment.
  const held = (await listOwned(session, 'router', cluster.id)).find((it) => it.id === id)?.routes ?? [];
  await update(session, 'router', id, { routes: [...held.filter((it) => !isAmong([...add, ...drop], it)), ...add] });
}

/** A port takes one floating address, so one that the node got at its launch is given up first. */
async function moveAddress(
  session: OpenStackSession,
  cluster: Cluster,
  { id, port }: { id: string; port: GatewayResources['port'] },
  watch: NetworkWatch,
): Promise<void> {
  const held = await listInProject(session, 'floatingip', { port_id: port.id });
  for (const own of held.filter((it) => it.port_id === port.id && readMark(it)?.clusterId === cluster.id)) {
    await update(session, 'floatingip', own.id, { port_id: null });
    for (const warning of await release(session, [], [{ ...own, port_id: null }])) watch.warn?.(warning);
  }
  await update(session, 'floatingip', id, { port_id: port.id });
}
