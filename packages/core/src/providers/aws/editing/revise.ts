import { findingsFrom, noteOnNoOutboundAccess, type Findings } from '../../../cloud/findings.ts';
import { type Cluster, wantedIn } from '../../../model/cluster.ts';
import { spreads } from '../../../model/placement.ts';
import type { Pool, Template } from '../../../model/template.ts';
import { detailsOf, type PlannedSubnet, type PoolPlacement } from '../details.ts';
import { isSameSubnet, withDeployedSubnets } from '../network/deployed-subnets.ts';
import { placeInExistingNetwork } from '../network/existing.ts';
import type { OwnNetwork } from '../network/layout.ts';
import { findStack } from '../network/listing.ts';
import { addSubnets, type SubnetNeed } from '../network/more-subnets.ts';
import { noteOnNat, refuseForeignGroups } from '../network/own.ts';
import { type NetworkPlacement, zoneKeyOf } from '../network/placement.ts';
import { subnetOfPool } from '../network/subnet.ts';
import type { Offerings } from '../offerings.ts';
import { type PlacePools, resolveTemplate } from '../resolve.ts';
import type { AwsSession } from '../session.ts';
import { acrossArchitectures } from './architecture.ts';

// A node keeps its address through a rebuild, and an address belongs to its subnet.
const cannotMove = 'A pool cannot move to another subnet. Undo that edit, or give the pool a new name.';

export async function revise(
  session: AwsSession,
  cluster: Cluster,
  template: Template,
): ReturnType<typeof resolveTemplate> {
  return resolveTemplate(session, await acrossArchitectures(session, cluster, template), placeWithin(cluster), cluster);
}

/** Leaves a cluster's pools where they are, unless a new reservation or `zones` rule that out, and finds places for the new ones. */
function placeWithin(cluster: Cluster): PlacePools {
  return async (session, { network, pools: written }, { offerings, homes }, findings) => {
    let settled = detailsOf(cluster).pools;
    const pools: Pool[] = [];
    for (const pool of written) {
      const allowed = homes.get(pool.name) ?? [];
      const isPlaced = allowed.length > 0 && settled.some((place) => place.pool === pool.name);
      const home = isPlaced ? (await subnetOfPool(session, cluster, pool.name)).zone : undefined;
      let zone = allowed.find((other) => other === home) ?? allowed[0] ?? pool.zone;
      if (home !== undefined && zone !== home) {
        const before = cluster.template.pools.find(({ name }) => name === pool.name);
        if (mayMove(cluster, pool)) settled = settled.filter((place) => place.pool !== pool.name);
        // A rebuild takes nodes to new `zones`, but not to a new reservation.
        else if (spreads(pool) || [undefined, before?.reservation].includes(pool.reservation)) zone = home;
      }
      pools.push({ ...pool, zone });
    }
    let placement: NetworkPlacement | null;
    if (network.kind === 'existing') {
      placement = await placeInExistingNetwork(session, network.ids, pools, offerings, findings, settled);
    } else {
      const { network: built } = detailsOf(cluster);
      const recorded = { subnets: built.kind === 'own' ? built.subnets : [], settled, offerings };
      const trial = extend(network, pools, recorded, findingsFrom([]))?.network;
      const grows = trial?.kind === 'own' && trial.subnets.length > recorded.subnets.length;
      const existing = grows || cluster.updating ? await asDeployed(session, cluster, recorded) : recorded;
      placement = extend(network, pools, existing, findings);
    }
    for (const pool of pools) {
      const home = placement?.places.find((place) => place.pool === pool.name)?.zone;
      if (pool.zone === null || home === undefined || pool.zone === home) continue;
      const fix = homes.get(pool.name)?.length
        ? `It moves to ${pool.zone} only while it has no nodes and no volumes. Scale it to 0 first, or give the pool a new name.`
        : cannotMove;
      findings.faults.push(`pools.${pool.name}.${zoneKeyOf(pool)}: ${pool.name} is in ${home}. ${fix}`);
    }
    return placement;
  };
}

/** The nodes that a pool has stay where they are, which a fabric does not allow. A volume cannot leave its zone. */
function mayMove(cluster: Cluster, pool: Pool): boolean {
  const before = cluster.template.pools.find(({ name }) => name === pool.name);
  if (before?.volumes?.length || cluster.away?.some(({ node }) => node.pool === pool.name)) return false;
  return wantedIn(cluster, pool.name) === 0 || spreads(pool);
}

async function asDeployed(session: AwsSession, cluster: Cluster, recorded: ExistingLayout): Promise<ExistingLayout> {
  const stack = await findStack(session, cluster);
  if (!stack) return recorded;
  const subnets = await withDeployedSubnets(session, stack, recorded.subnets);
  const lost = recorded.subnets.filter((old) => !subnets.some((subnet) => isSameSubnet(old, subnet)));
  const settled = recorded.settled.filter(({ subnet }) => !lost.some(({ name }) => name === subnet));
  return { ...recorded, subnets, settled };
}

interface ExistingLayout {
  subnets: PlannedSubnet[];
  settled: PoolPlacement[];
  offerings: Offerings;
}

function extend(
  network: OwnNetwork,
  pools: readonly Pool[],
  existing: ExistingLayout,
  { faults, notes }: Findings,
): NetworkPlacement | null {
  refuseForeignGroups(pools, faults);
  const needs = pools.map((pool): SubnetNeed & { pool: Pool; isNew: boolean } => {
    const side = network.nat && !pool.publicIp ? 'private' : 'public';
    const place = existing.settled.find((other) => other.pool === pool.name);
    const home = existing.subnets.find(({ name }) => name === place?.subnet);
    if (home && home.side !== side)
      faults.push(`pools.${pool.name}.public_ip: ${pool.name} is in a ${home.side} subnet. ${cannotMove}`);
    const zone = home?.zone ?? pool.zone ?? chooseZone(pool, side, existing);
    return { pool, zone, side: home?.side ?? side, addresses: pool.count, wish: pool.max ?? 0, isNew: !home };
  });
  const fresh = needs.filter(({ isNew }) => isNew);
  const subnets = addSubnets(network.cidr, existing.subnets, fresh);
  if (!subnets) {
    faults.push(
      `pools: ${network.cidr} has no room left for another subnet. Put ${fresh.map(({ pool }) => pool.name).join(', ')} where there is one ` +
        `(${existing.subnets.map(({ side, zone }) => `${side} in ${zone}`).join(', ')}), or start another cluster with a smaller network.subnet.`,
    );
    return null;
  }

  const privatePools = fresh.flatMap(({ pool }) => (pool.publicIp ? [] : pool.name)).join(', ');
  if (privatePools && !network.nat) notes.push(noteOnNoOutboundAccess(privatePools));
  else if (privatePools && existing.subnets.every(({ side }) => side === 'public')) notes.push(noteOnNat(privatePools));
  if (fresh.some(({ zone }) => existing.subnets.every((subnet) => subnet.zone !== zone)))
    notes.push('Cost: AWS bills the traffic between zones.');
  return {
    network: { kind: 'own', cidr: network.cidr, subnets },
    places: needs.flatMap(({ pool, zone, side }) => {
      const subnet = subnets.find((other) => other.zone === zone && other.side === side);
      return subnet ? [{ pool: pool.name, subnet: subnet.name, zone, securityGroups: [] }] : [];
    }),
  };
}

/** One that offers the pool's size: if it can be, one that has a subnet for it, or else one that is in use. */
function chooseZone(pool: Pool, side: PlannedSubnet['side'], { subnets, offerings }: ExistingLayout): string {
  const zones = [
    ...[...subnets.filter((subnet) => subnet.side === side), ...subnets].map(({ zone }) => zone),
    ...offerings.zones.flatMap(({ name, ordinary }) => (ordinary ? name : [])),
  ];
  return zones.find((zone) => offerings.serves(pool, zone)) ?? zones[0] ?? '';
}
