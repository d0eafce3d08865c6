import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import type { Zoning } from '../../cloud/zoning.ts';
import type { Cluster } from '../../model/cluster.ts';
import { isOutsideZones, marketsOf } from '../../model/placement.ts';
import { recoveryMetadataOf } from '../../model/recovery-metadata.ts';
import type { Pool } from '../../model/template.ts';
import type { Simulation } from './editing/capability.ts';
import { usualZones } from './machines.ts';

/** By pool: the zones that have been opened for it, and the one that it has moved to. */
const detailsSchema = z.record(z.string(), z.object({ opened: z.array(z.string()), home: z.string().optional() }));

function detailsOf({ resolution }: Cluster): Map<string, z.infer<typeof detailsSchema>[string]> {
  return new Map(Object.entries(detailsSchema.parse(resolution.details ?? {})));
}

function poolOf({ template }: Cluster, name: string): Pool | undefined {
  return template.pools.find((pool) => pool.name === name);
}

/** Any name is taken for a reservation, in the first zone that its pool names. */
export function reservationZoneOf(cluster: Cluster, name: string): string {
  const { zone, zones } = poolOf(cluster, name) ?? {};
  return zone ?? (Array.isArray(zones) ? zones[0] : undefined) ?? usualZones[0];
}

export function homeOf(cluster: Cluster, name: string): string {
  const [pool, moved] = [poolOf(cluster, name), detailsOf(cluster).get(name)?.home];
  const hasMoved = moved !== undefined && pool?.zone === null && !isOutsideZones(pool, moved);
  return hasMoved ? moved : reservationZoneOf(cluster, name);
}

/** All that its network has a subnet in. */
export function openZonesOf(cluster: Cluster): string[] {
  const homes = cluster.template.pools.map(({ name }) => homeOf(cluster, name));
  return [...new Set([...homes, ...[...detailsOf(cluster).values()].flatMap(({ opened }) => opened)])];
}

export function requireOpen(cluster: Cluster, pool: string, zone: string): void {
  if (zone !== homeOf(cluster, pool) && !detailsOf(cluster).get(pool)?.opened.includes(zone))
    throw new MusterError('invalid', `${pool} has no subnet in ${zone}.`);
}

export function openZoning({ provider, cloudState }: Simulation): Zoning {
  return {
    homeOf,
    async offers(cluster, name) {
      await provider.identify();
      const [pool, home] = [poolOf(cluster, name), homeOf(cluster, name)];
      if (!pool) return [];
      const types = cluster.resolution.pools.find((resolved) => resolved.name === name)?.types ?? [];
      const zones = Array.isArray(pool.zones) ? pool.zones : [...new Set([home, ...usualZones])];
      return zones.map((zone) => ({
        name: zone,
        types,
        markets: marketsOf(pool).filter((market) => market !== 'reserved' || zone === reservationZoneOf(cluster, name)),
      }));
    },
    async open(cluster, { pool, zone, isMove }) {
      await provider.identify();
      const details = detailsOf(cluster);
      const before = details.get(pool);
      const opened = [...new Set([homeOf(cluster, pool), ...(before?.opened ?? []), zone])];
      details.set(pool, { ...before, opened, ...(isMove && { home: zone }) });
      const resolution = { ...cluster.resolution, details: Object.fromEntries(details) };
      await cloudState.change(cluster.id, (stored) => {
        if (stored?.network.goal !== 'ready') throw new MusterError('invalid', 'The cluster has no network.');
        return { ...stored, blueprint: recoveryMetadataOf({ ...cluster, resolution }) };
      });
      return resolution;
    },
  };
}
