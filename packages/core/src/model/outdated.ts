import { isDeepStrictEqual } from 'node:util';
import { type Cluster, releaseOf } from './cluster.ts';
import type { Pool } from './template.ts';

/** What only a new machine takes from its pool, by the config's keys. The provider's keys are such too. */
function launchKeysOf(pool: Pool): Record<string, unknown> {
  const { image, disk, publicIp, spot, zone, fabric, userData, settings } = pool;
  return { ...settings, image, disk, public_ip: publicIp, spot, zone, fabric, user_data: userData };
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
