import { MusterError } from '../../../base/errors.ts';
import type { Zoning } from '../../../cloud/zoning.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { ZoneOffer } from '../../../model/placement.ts';
import { detailsOf, placementOf } from '../details.ts';

/** Stands for the zone of a disk or a VM that has none, since neither can be joined to one that has. */
export const noZone = 'regional';

export function homeOf(cluster: Cluster, pool: string): string | null {
  return cluster.template.pools.find(({ name }) => name === pool)?.zone ?? placementOf(cluster, pool).home ?? null;
}

/** None for a regional pool: Azure has looked in every zone for its VMs, and a zonal VM could not take its volumes. */
function offersTo(cluster: Cluster, pool: string): ZoneOffer[] {
  const home = homeOf(cluster, pool);
  if (home === null) return [];
  const types = cluster.resolution.pools.find(({ name }) => name === pool)?.types ?? [];
  const { zones = [{ name: home, types }] } = placementOf(cluster, pool);
  if (Array.isArray(cluster.template.pools.find(({ name }) => name === pool)?.zones)) return zones;
  return zones.toSorted((a, b) => Number(b.name === home) - Number(a.name === home));
}

/** A subnet and its NAT gateway serve all zones, so nothing is made for one, and none of this calls Azure. */
export const zoning: Zoning = {
  homeOf,
  offers: async (cluster, pool) => offersTo(cluster, pool),
  async open(cluster, { pool, zone, isMove }) {
    if (zone === noZone) return cluster.resolution;
    if (!offersTo(cluster, pool).some(({ name }) => name === zone))
      throw new MusterError('capacity', `The nodes of ${pool} cannot be in zone ${zone}.`);
    if (!isMove) return cluster.resolution;
    const details = detailsOf(cluster);
    const pools = details.pools.map((it) => (it.pool === pool ? { ...it, home: zone } : it));
    return { ...cluster.resolution, details: { ...details, pools } };
  },
};
