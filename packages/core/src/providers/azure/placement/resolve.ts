import { listed } from '../../../base/wording.ts';
import type { Findings } from '../../../cloud/findings.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { marketsOf, type ZoneOffer, namedZones } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';
import type { Placement } from '../details.ts';
import { isSame } from '../ids.ts';
import type { Offering } from '../offerings.ts';
import type { AzureSession } from '../session.ts';
import { describeSlot, lookUpGroup, nameOfGroup, type Reservation } from './reservations.ts';
import { homeOf } from './zoning.ts';

/** Those of the group that a pool names. Undefined if it names none, or one that is at fault. */
export async function reservationsFor(
  session: AzureSession,
  { name, reservation }: Pool,
  { faults }: Findings,
): Promise<Reservation[] | undefined> {
  const found = reservation === undefined ? undefined : await lookUpGroup(session, reservation);
  if (found === undefined || Array.isArray(found)) return found;
  faults.push(`pools.${name}.reservation: ${found.fault}`);
  return undefined;
}

interface PlacementFacts {
  sizes: readonly Offering[];
  reservations: readonly Reservation[] | undefined;
  location: string;
  /** If it exists already. */
  cluster: Cluster | undefined;
}

/** Settles the zones that a pool's nodes can be in. A pool that asks for nothing gets nothing, and stays regional. */
export function resolvePlacement(pool: Pool, facts: PlacementFacts, findings: Findings): Placement {
  const { sizes, cluster } = facts;
  if (pool.fabric) {
    findings.notes.push(
      `The nodes of ${pool.name} share an availability set and a proximity placement group, which cost nothing. Azure keeps them in one data centre of its choice.`,
    );
    return { accelerated: sizes.every(({ capability }) => isSame(capability('AcceleratedNetworkingEnabled'), 'true')) };
  }
  const reserved = usableReservations(pool, facts, findings);
  const zones = offersFor(pool, facts, reserved, findings);
  const earlier = cluster && homeOf(cluster, pool.name);
  const home = zones.find(({ name }) => name === earlier) ?? zones[0];
  return home ? { zones, home: home.name } : {};
}

function usableReservations(pool: Pool, { sizes, reservations }: PlacementFacts, { faults }: Findings): Reservation[] {
  if (pool.reservation === undefined || !reservations || sizes.length === 0) return [];
  const named = namedZones(pool);
  const ofSize = reservations.filter(({ type }) => sizes.some(({ name }) => isSame(name, type)));
  const usable = ofSize.filter(({ zone }) => !named || (zone !== null && named.includes(zone)));
  if (usable.length > 0) return usable;
  const key = pool.zone === null ? 'zones' : 'zone';
  const held = listed(reservations.map(describeSlot));
  const fault =
    reservations.length === 0
      ? 'holds no reservation. Add one with `az capacity reservation create`.'
      : ofSize.length === 0
        ? `reserves ${held}, and none of the pool's sizes. Give the pool a size that it reserves.`
        : ofSize.some(({ zone }) => zone === null)
          ? `is regional, so its VMs cannot name a zone. Remove \`${key}\`.`
          : `reserves ${held}, and none of the pool's sizes in zone ${named?.join(' or ')}. Change or remove \`${key}\`.`;
  faults.push(`pools.${pool.name}.reservation: ${nameOfGroup(pool.reservation)} ${fault}`);
  return [];
}

function offersFor(
  pool: Pool,
  { sizes, location }: PlacementFacts,
  reserved: readonly Reservation[],
  { notes }: Findings,
): ZoneOffer[] {
  if (pool.zone !== null) return [];
  const usable = sizes.filter(({ isWithheld }) => !isWithheld);
  const unreserved = marketsOf(pool).filter((market) => market !== 'reserved');
  const typesIn = (zone: string): string[] =>
    usable
      .filter(({ zones }) => zones.includes(zone))
      .map(({ name }) => name)
      .filter((type) => unreserved.length > 0 || reserved.some((it) => it.zone === zone && isSame(it.type, type)));
  const reservedZones = reserved.flatMap(({ zone }) => zone ?? []).toSorted();
  const isRegional = reserved.some(({ zone }) => zone === null);
  const others = pool.zones === 'any' && !isRegional ? usable.flatMap(({ zones }) => zones).toSorted() : [];
  const named = namedZones(pool);
  const candidates = [...new Set(named ?? [...reservedZones, ...others])];
  const lacksReservation = (zone: string): boolean => pool.reservation !== undefined && !reservedZones.includes(zone);
  const offers = candidates
    .map((name) => ({ name, types: typesIn(name), ...(lacksReservation(name) && { markets: unreserved }) }))
    .filter(({ types }) => types.length > 0);

  const unused = named?.filter((zone) => !offers.some(({ name }) => name === zone)) ?? [];
  if (unused.length > 0)
    notes.push(`${pool.name} will not use zone ${unused.join(' or ')}, which has none of its sizes for it.`);
  if (pool.zones === 'any' && offers.length === 0) {
    const cause = isRegional ? 'Its reservation is regional' : `${location} has no zones for its sizes`;
    notes.push(`The nodes of ${pool.name} will have no zone. ${cause}, so Azure places them.`);
  }
  return offers;
}
