import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { findingsFrom } from '../../../cloud/findings.ts';
import type { ZoneRequest, Zoning } from '../../../cloud/zoning.ts';
import { type Cluster, type Resolution, wantedIn } from '../../../model/cluster.ts';
import { marketsOf, spreads, type ZoneOffer } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';
import { type Details, detailsOf, homeOf, type PoolDetails } from '../details.ts';
import { requirePool } from '../launch-request.ts';
import { withDeployedSubnets } from '../network/deployed-subnets.ts';
import { subnetsByZone } from '../network/existing.ts';
import { requireReadyStack } from '../network/listing.ts';
import { addSubnets, explainFullNetwork } from '../network/more-subnets.ts';
import { redeploy } from '../network/redeploy.ts';
import { subnetOfPool } from '../network/subnet.ts';
import { listOfferings } from '../offerings.ts';
import type { AwsSession } from '../session.ts';
import { isTiedToHome } from './zones.ts';

export function openZoning(session: AwsSession): Zoning {
  const { attempt } = session;
  return {
    homeOf: (cluster, pool) => homeOf(detailsOf(cluster), pool) ?? null,
    offers: (cluster, pool) => attempt(`list the zones of ${pool}`, listOffers(session, cluster, pool)),
    open: (cluster, request, watch) =>
      attempt(`open ${request.zone} for ${request.pool}`, openZone(session, cluster, request, watch), watch),
  };
}

/** A zone for which `cidr` has no room is among them, so that `open` can say why it cannot be used. */
async function listOffers(session: AwsSession, cluster: Cluster, name: string): Promise<ZoneOffer[]> {
  const { pool, place } = requirePool(cluster, name);
  const types = cluster.resolution.pools.find((other) => other.name === name)?.types ?? [];
  const resolved = { ...pool, sizes: types };
  const [offerings, { zone: home }, joined] = await Promise.all([
    listOfferings(session, [resolved]),
    subnetOfPool(session, cluster, name),
    joinedSubnets(session, cluster, pool),
  ]);
  const reachable = joined
    ? [...joined.keys()]
    : offerings.zones.flatMap((zone) => (zone.ordinary || pool.zones?.includes(zone.name) ? zone.name : []));
  const wanted = Array.isArray(pool.zones) ? pool.zones : [home, ...reachable];
  return [...new Set(isTiedToHome(pool) ? [home] : wanted)].flatMap((zone) => {
    const lacking = offerings.lacking(resolved, zone);
    const offered = types.filter((type) => offerings.infoOf(type) && !lacking.includes(type));
    const markets = marketsOf(pool).filter((market) => market !== 'reserved' || place.reserved?.zones.includes(zone));
    if (offered.length === 0 || markets.length === 0 || (zone !== home && !reachable.includes(zone))) return [];
    return { name: zone, types: offered, ...(pool.reservation !== undefined && { markets }) };
  });
}

/** Undefined for a network of the cluster's own. */
async function joinedSubnets(
  session: AwsSession,
  { template: { network } }: Cluster,
  pool: Pool,
): Promise<Map<string, string> | undefined> {
  if (network.kind === 'own') return undefined;
  const findings = findingsFrom([]);
  const subnets = await subnetsByZone(session, network.ids, pool, findings);
  if (findings.faults.length > 0) throw new MusterError('conflict', findings.faults.join(' '));
  return subnets;
}

async function openZone(
  session: AwsSession,
  cluster: Cluster,
  request: ZoneRequest,
  watch: NetworkWatch,
): Promise<Resolution> {
  watch.signal.throwIfAborted();
  const { pool, place } = requirePool(cluster, request.pool);
  const [stack, home] = await Promise.all([
    requireReadyStack(session, cluster),
    subnetOfPool(session, cluster, pool.name),
  ]);
  const details = detailsOf(cluster);
  const known = [{ zone: home.zone, subnet: home.subnet }, ...(place.elsewhere ?? [])];
  const recorded = known.find(({ zone }) => zone === request.zone)?.subnet;
  const isBuilt = (subnet: string): boolean => details.network.kind === 'existing' || subnet in stack.outputs;
  const staysHome = !request.isMove || request.zone === home.zone;
  if (recorded !== undefined && isBuilt(recorded) && staysHome && homeOf(details, pool.name) !== undefined)
    return cluster.resolution;

  let { network } = details;
  let subnet = recorded;
  if (network.kind === 'own') {
    const built = await withDeployedSubnets(session, stack, network.subnets, watch);
    const side = network.subnets.find(({ name }) => name === home.subnet)?.side ?? 'private';
    const addresses = Math.max(pool.count, wantedIn(cluster, pool.name));
    const need = { zone: request.zone, side, addresses, wish: pool.max ?? 0 };
    // A pool that spreads can use a subnet that holds only some of it.
    const subnets =
      addSubnets(network.cidr, built, [need]) ??
      (spreads(pool) ? addSubnets(network.cidr, built, [{ ...need, addresses: 1 }]) : null);
    if (!subnets) throw new MusterError('capacity', explainFullNetwork(network.cidr, [request.zone]));
    network = { ...network, subnets };
    subnet = subnets.find((other) => other.zone === request.zone && other.side === side)?.name;
  } else {
    subnet ??= (await joinedSubnets(session, cluster, pool))?.get(request.zone);
  }
  if (subnet === undefined) {
    throw new MusterError(
      'capacity',
      `No subnet of network.existing that ${pool.name} may use has a free address in ${request.zone}.`,
    );
  }

  const opened = [...known.filter(({ zone }) => zone !== request.zone), { zone: request.zone, subnet }];
  const moved = placedAt(place, opened, request.isMove ? request.zone : home.zone);
  const pools = details.pools.map((other) => (other.pool === pool.name ? moved : other));
  const resolution = { ...cluster.resolution, details: { ...details, network, pools } satisfies Details };
  // Even with no new subnet, since `adopt` reads a pool's zones from the stack.
  await redeploy(session, { cluster: { ...cluster, resolution }, stack }, watch);
  return resolution;
}

function placedAt(place: PoolDetails, opened: { zone: string; subnet: string }[], home: string): PoolDetails {
  const elsewhere = opened.filter(({ zone }) => zone !== home);
  return { ...place, ...opened.find(({ zone }) => zone === home), elsewhere };
}
