import { createOrUpdate as putSecurityGroup } from '@azure/arm-network/api/networkSecurityGroups';
import { createOrUpdate as putRouteTable } from '@azure/arm-network/api/routeTables';
import { createOrUpdate as putSubnet } from '@azure/arm-network/api/subnets';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Routing } from '../../../cloud/gateways.ts';
import { clusterTags } from '../../../cloud/tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { isSame, placeOf } from '../ids.ts';
import { partNames } from '../names.ts';
import { replace } from '../operations.ts';
import { isOwnedBy } from '../tags.ts';
import { isBusy, until, type Job } from '../wait.ts';
import { isSound, leadsTo, readStanding, routingOf, type Standing } from './inspect.ts';
import { fitInterface } from './interface.ts';
import { gatewayPrefix, isGateways, rangeRules, tunnelRule, withRules } from './rules.ts';

/** What a route table holds. */
export const mostRoutes = 400;

export async function route(
  job: Job,
  cluster: Cluster,
  machineId: string,
  wanted: readonly string[],
): Promise<Routing> {
  const ranges = [...new Set(wanted)].toSorted();
  const settled = (): Promise<Standing> =>
    until(job, `the work on the network of ${cluster.name}`, async () => {
      const now = await readStanding(job.session, cluster, machineId);
      return ![now.nic, now.subnet, now.securityGroup, now.table, now.address].some((it) => it && isBusy(it)) && now;
    });
  const standing = await settled();
  requireRoom(cluster, standing, ranges);
  await setRules(job, standing, ranges);
  // A change to one resource can move the ETags of those that it is tied to.
  await fitInterface(job, cluster, await settled());
  await setRoutes(job, cluster, standing, ranges);
  await joinSubnet(job, await settled());
  return routingOf(await settled());
}

function requireRoom(cluster: Cluster, { site, subnet, table, address }: Standing, ranges: string[]): void {
  const refuse = (cause: string): never => {
    throw new MusterError('conflict', `${printable(cause)}, then try again.`);
  };
  const stranger = [table, address].find((it) => it && !isOwnedBy(cluster.id, it));
  if (stranger) refuse(`${stranger.id} is not that of ${cluster.name}, so it was left alone. Move or delete it`);
  const other = subnet.routeTable?.id;
  if (other !== undefined && !isSame(other, site.routeTable))
    refuse(`The subnet of ${cluster.name} has the route table ${other}, and can have only one. Take that off it`);
  const foreign = (table?.routes ?? []).filter((it) => !isGateways(it));
  const rival = foreign.find(({ addressPrefix = '' }) => ranges.includes(addressPrefix));
  if (rival) refuse(`${rival.addressPrefix} has the route ${rival.name}, which Muster did not make. Delete that`);
  const count = foreign.length + ranges.length;
  if (count > mostRoutes)
    refuse(`A route table holds ${mostRoutes} routes, and this would make ${count}. Merge some ranges`);
}

async function setRules({ session, signal }: Job, standing: Standing, ranges: string[]): Promise<void> {
  const { securityGroup, cidr, ip, port } = standing;
  const wanted = [...(port === undefined ? [] : [tunnelRule(ip, port)]), ...rangeRules(cidr, ranges)];
  const changed = withRules(securityGroup.securityRules ?? [], wanted);
  if (!changed && isSound(securityGroup)) return;
  const body = { ...securityGroup, securityRules: changed ?? securityGroup.securityRules };
  await replace(session, body, (options) => putSecurityGroup(session.arm, ...placeOf(body.id), body, options), signal);
}

/** The table is not in the network's deployment, which would empty it. One request changes it, so no range has a gap. */
async function setRoutes(
  { session, signal }: Job,
  cluster: Cluster,
  standing: Standing,
  ranges: string[],
): Promise<void> {
  const { site, ip, table = { location: session.settings.location, tags: clusterTags(cluster) } } = standing;
  const present = table.routes ?? [];
  const own = present.filter(isGateways);
  const isRight = own.every((it) => leadsTo(ip, it) && ranges.includes(it.addressPrefix ?? ''));
  if (isSound(table) && isRight && own.length === ranges.length) return;
  const routes = ranges.map((addressPrefix) => ({
    name: gatewayPrefix + addressPrefix.replace('/', '-'),
    addressPrefix,
    nextHopType: 'VirtualAppliance',
    nextHopIpAddress: ip,
  }));
  const body = { ...table, routes: [...present.filter((it) => !isGateways(it)), ...routes] };
  await replace(
    session,
    body,
    (options) => putRouteTable(session.arm, ...placeOf(site.routeTable), body, options),
    signal,
  );
}

async function joinSubnet({ session, signal }: Job, { site, subnet }: Standing): Promise<void> {
  if (subnet.routeTable && isSound(subnet)) return;
  const place = [placeOf(site.subnet)[0], partNames.network, partNames.subnet] as const;
  const body = { ...subnet, routeTable: { id: site.routeTable } };
  await replace(session, body, (options) => putSubnet(session.arm, ...place, body, options), signal);
}
