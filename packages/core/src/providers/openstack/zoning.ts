import type { Zoning } from '../../cloud/zoning.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { ZoneOffer } from '../../model/placement.ts';
import type { Pool } from '../../model/template.ts';
import { detailsOf, homeOf } from './details.ts';
import { listBindingZones, listZones } from './offerings.ts';
import type { OpenStackSession } from './session.ts';
import { readPoolSettings } from './settings.ts';

/** A Neutron network spans Nova's zones, so nothing is made for one. */
export function openZoning(session: OpenStackSession): Zoning {
  return {
    homeOf,
    offers: (cluster, pool) => session.attempt('list the zones', offersTo(session, cluster, pool)),
    async open(cluster, { pool, zone, isMove }) {
      if (!isMove) return cluster.resolution;
      const details = detailsOf(cluster);
      const pools = details.pools.map((it) => (it.pool === pool ? { ...it, home: zone } : it));
      return { ...cluster.resolution, details: { ...details, pools } };
    },
  };
}

/** Nova does not tell a project which flavors a zone has. A pool that names no zone gets none: Nova chooses for it. */
async function offersTo(session: OpenStackSession, cluster: Cluster, name: string): Promise<ZoneOffer[]> {
  const pool = cluster.template.pools.find((it) => it.name === name);
  const types = cluster.resolution.pools.find((it) => it.name === name)?.types ?? [];
  const home = homeOf(cluster, name);
  if (!pool || home === null) return [];
  const zones = pool.zones === undefined ? [home] : await usableZones(session, pool, home);
  return zones.map((zone) => ({ name: zone, types }));
}

/** Those of a pool's `zones` that are in service. With `any`, `home` comes first. */
export async function usableZones(session: OpenStackSession, pool: Pool, home?: string | null): Promise<string[]> {
  const working = await listZones(session, 'compute', { onlyAvailable: true });
  if (Array.isArray(pool.zones)) return pool.zones.filter((zone) => working.includes(zone));
  // Many clouds attach no volume across zones, and only an admin can tell which do.
  const binding = usesCinder(pool) && (await session.offers('volume')) ? await listBindingZones(session) : [];
  return working
    .filter((zone) => binding.length === 0 || binding.includes(zone))
    .toSorted((a, b) => Number(b === home) - Number(a === home) || a.localeCompare(b, 'en'));
}

function usesCinder(pool: Pool): boolean {
  const { disk, volumes = [] } = pool;
  return (disk.sizeGb ?? disk.type) !== null || volumes.length > 0 || readPoolSettings(pool).block_devices.length > 0;
}
