import { grouped } from '../../../base/grouping.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Machine } from '../../../model/inventory.ts';
import { spreads } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';

/** Which zones a pool's new nodes may be in: each in its own, all in any one, or all in a given one. */
export type Freedom = { kind: 'spreads' } | { kind: 'moves' } | { kind: 'stays'; zone: string | null };

/** `machines` are the pool's own. A null `home` leaves the zone to the cloud. */
export function freedomOf(cluster: Cluster, pool: Pool, home: string | null, machines: readonly Machine[]): Freedom {
  if (spreads(pool)) return { kind: 'spreads' };
  if (pool.zone !== null || (home === null && pool.zones === undefined)) return { kind: 'stays', zone: home };
  if (machines.length > 0) return { kind: 'stays', zone: zoneOfMost(machines, home) };
  const own = cluster.wanted.filter((node) => node.pool === pool.name);
  const isTied =
    pool.volumes !== undefined ||
    cluster.away?.some(({ node }) => node.pool === pool.name) ||
    own.some(({ ip, lastIp }) => (ip ?? lastIp) !== undefined);
  return isTied ? { kind: 'stays', zone: own.find(({ lastZone }) => lastZone)?.lastZone ?? home } : { kind: 'moves' };
}

/** An edit can leave a pool in several zones. Its home then comes first. */
function zoneOfMost(machines: readonly Machine[], home: string | null): string | null {
  const byZone = grouped(machines, ({ zone }) => zone ?? home);
  if (byZone.has(home)) return home;
  return [...byZone].toSorted(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? home;
}
