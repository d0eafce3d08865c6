import { isDeepStrictEqual } from 'node:util';
import { type Cluster, releaseOf } from './cluster.ts';
import type { Machine } from './inventory.ts';
import { isOutsideZones, marketsOf, spellSpot } from './placement.ts';
import type { Pool } from './template.ts';

/** What only a new machine takes from its pool, by the config's keys. The provider's keys are such too. */
function launchKeysOf(pool: Pool): Record<string, unknown> {
  const { image, disk, publicIp, zone, reservation, fabric, userData, settings } = pool;
  const spot = spellSpot(pool);
  return { ...settings, image, disk, public_ip: publicIp, spot, zone, reservation, fabric, user_data: userData };
}

export function launchDifferences(before: Pool, now: Pool): string[] {
  const [a, b] = [launchKeysOf(before), launchKeysOf(now)];
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((key) => !isDeepStrictEqual(a[key], b[key]));
}

/** By machine id: the keys in which a machine's pool has been edited since it was launched. */
export function editsSinceLaunch({ template, resolution, earlier = [] }: Cluster): Map<string, string[]> {
  return new Map(
    earlier.flatMap(({ pool, ids, release }) => {
      const now = template.pools.find(({ name }) => name === pool.name);
      const keys = now ? launchDifferences(pool, now) : [];
      const isOldRelease = release !== undefined && now !== undefined && release !== releaseOf(resolution, pool.name);
      if (isOldRelease && !keys.includes('image')) keys.push('image');
      return ids.map((id): [string, string[]] => [id, keys]);
    }),
  );
}

/** Those of a machine's `edits` that its pool could not give it now, and `zones` if it is in none of them. */
export function outdatedKeys(pool: Pool | undefined, { market, zone }: Machine, edits: readonly string[]): string[] {
  if (!pool) return [...edits];
  const isOfMarkets = market !== undefined && marketsOf(pool).includes(market);
  const stillFits = (key: string): boolean =>
    (key === 'spot' && isOfMarkets) ||
    (key === 'reservation' && isOfMarkets && market !== 'reserved') ||
    (key === 'zone' && pool.zones !== undefined);
  return [...edits.filter((key) => !stillFits(key)), ...(isOutsideZones(pool, zone) ? ['zones'] : [])];
}
