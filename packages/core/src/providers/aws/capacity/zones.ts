import { defined } from '../../../base/defined.ts';
import { suggest } from '../../../base/suggest.ts';
import { listed } from '../../../base/wording.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { spreads } from '../../../model/placement.ts';
import type { Pool, Template } from '../../../model/template.ts';
import { type Details, homeOf, type PoolDetails, type Reserved } from '../details.ts';
import { subnetsByZone } from '../network/existing.ts';
import { addSubnets, explainFullNetwork } from '../network/more-subnets.ts';
import type { NetworkPlacement } from '../network/placement.ts';
import type { Offerings } from '../offerings.ts';
import type { AwsSession } from '../session.ts';
import { readPoolSettings } from '../settings.ts';

/** The zones that the pool's reservation or `zones` leave for its home, best first. Empty if they leave any. */
export function homesFor(pool: Pool, reserved: Reserved | undefined, offerings: Offerings): string[] {
  if (pool.zone !== null) return [];
  const named = Array.isArray(pool.zones) ? pool.zones : undefined;
  if (reserved) return named?.filter((zone) => reserved.zones.includes(zone)) ?? reserved.zones;
  return named?.filter((zone) => offerings.serves(pool, zone)) ?? [];
}

/** Checks the zones that pools may spread to, whose subnets are made only when they are needed. */
export async function checkSpreading(
  session: AwsSession,
  { network, pools }: Template,
  { placement, offerings }: { placement: NetworkPlacement; offerings: Offerings },
  findings: Findings,
): Promise<void> {
  const { faults, notes } = findings;
  const known = offerings.zones.map(({ name }) => name);
  let subnets = placement.network.kind === 'own' ? placement.network.subnets : [];
  for (const pool of pools) {
    const home = placement.places.find((place) => place.pool === pool.name);
    if (pool.zones === undefined || !home) continue;
    const key = `pools.${pool.name}.zones`;
    const named = pool.zones === 'any' ? [] : pool.zones;
    for (const zone of named) {
      if (!known.includes(zone))
        faults.push(`${key}: This region has no zone ${zone} available. ${suggest(zone, known)}`);
      else if (!offerings.serves(pool, zone))
        faults.push(`${key}: ${zone} does not offer ${pool.sizes.join(' or ')}. Remove it, or choose another size.`);
    }
    const others = (pool.zones === 'any' ? known : named).filter((zone) => zone !== home.zone && known.includes(zone));
    if (others.length === 0) continue;
    if (spreads(pool)) notes.push(`Cost: AWS bills the traffic between the zones that ${pool.name} spreads over.`);

    if (network.kind === 'existing') {
      const joined = await subnetsByZone(session, network.ids, pool, findings);
      for (const zone of others.filter((other) => named.includes(other) && !joined.has(other)))
        notes.push(`No subnet that ${pool.name} may use has a free address in ${zone}. Add one to network.existing.`);
      continue;
    }
    const side = subnets.find(({ name }) => name === home.subnet)?.side ?? 'private';
    const needs = others.map((zone) => ({ zone, side, addresses: 1 }));
    if (pool.zones === 'any') {
      if (needs.every((need) => !addSubnets(network.cidr, subnets, [need])))
        notes.push(`${pool.name} cannot leave ${home.zone}. ${explainFullNetwork(network.cidr, others)}`);
      continue;
    }
    const grown = addSubnets(network.cidr, subnets, needs);
    if (grown) subnets = grown;
    else faults.push(`${key}: ${explainFullNetwork(network.cidr, others)}`);
  }
}

/** For the plan of a new cluster: the pools that no key keeps in one zone or lets spread. */
export function notesOnMoves(pools: readonly Pool[]): string[] {
  const free = pools.filter((pool) => pool.zones === undefined && !isTiedToHome(pool) && pool.volumes === undefined);
  if (free.length === 0) return [];
  const names = listed(free.map(({ name }) => name));
  return [
    `A pool that is empty may move out of a full zone, and AWS bills the traffic between zones. To prevent that, set \`zone\` on ${names}.`,
  ];
}

/** A reservation lies in one zone, and so may a placement group that others use too. */
export function isTiedToHome(pool: Pool): boolean {
  if (spreads(pool)) return false;
  return pool.zone !== null || pool.reservation !== undefined || readPoolSettings(pool).placement_group !== undefined;
}

/** A pool keeps the zones that were opened for it, since it may have nodes there. */
export function zonesToRecord(
  { pool, subnet, zone }: NetworkPlacement['places'][number],
  network: Details['network'],
  before: Details | undefined,
): Pick<PoolDetails, 'zone' | 'elsewhere'> {
  const old = before?.pools.find((place) => place.pool === pool);
  if (old?.subnet === subnet) return defined({ zone: old.zone, elsewhere: old.elsewhere });
  const left = before && homeOf(before, pool);
  const others = [...(old && left ? [{ zone: left, subnet: old.subnet }] : []), ...(old?.elsewhere ?? [])];
  const isReal = (other: { zone: string; subnet: string }): boolean =>
    network.kind === 'existing' || network.subnets.some((one) => one.name === other.subnet && one.zone === other.zone);
  const elsewhere = others.filter((other) => other.zone !== zone && isReal(other));
  return { ...(network.kind === 'existing' && { zone }), ...(elsewhere.length > 0 && { elsewhere }) };
}
