import type { Run } from '../../../engine/runner/run.ts';
import { spreads } from '../../../model/placement.ts';
import { declaredName, isOwnVolume } from '../../../model/volume.ts';
import { VolumeClient } from '../../volumes/index.ts';

/** By number, for the nodes that an address or a volume ties to one zone. Null is the pool's home. */
export async function pinnedZones(
  run: Run,
  pool: string,
  numbers: readonly number[],
): Promise<Map<number, string | null>> {
  const { template, wanted, away = [] } = run.cluster;
  const pins = new Map<number, string | null>();
  const declared = template.pools.find(({ name }) => name === pool);
  if (!declared || declared.zone !== null) return pins;

  const due = new Set(numbers);
  for (const { ip, lastIp, lastZone, ...node } of wanted)
    if (node.pool === pool && due.has(node.number) && (ip ?? lastIp) !== undefined)
      pins.set(node.number, lastZone ?? null);

  const awaited = away.filter(({ node }) => node.pool === pool && due.has(node.number));
  if (!spreads(declared) || due.size === 0 || (awaited.length === 0 && !declared.volumes)) return pins;
  const volumes = await (await VolumeClient.open(run)).list();
  // A resumed plan may replace a machine that has had its volumes since, and the record awaits those no longer.
  const own = [...volumes.values()].filter((volume) => isOwnVolume(volume, run.cluster));
  const zoneNamed = new Map(own.map(({ name, zone }) => [name, zone]));
  for (const number of due)
    for (const { name } of declared.volumes ?? []) {
      const zone = zoneNamed.get(declaredName({ pool, number }, name));
      if (zone) pins.set(number, zone);
    }
  for (const { key, node } of awaited) {
    const zone = volumes.get(key)?.zone;
    if (zone) pins.set(node.number, zone);
  }
  return pins;
}
