import type { Cluster } from './cluster.ts';
import type { Market } from './placement.ts';

/** By the market that the cloud lists for it, or else by its pool's `spot` when it was launched. */
export function isSpot(
  { template, earlier }: Pick<Cluster, 'template' | 'earlier'>,
  machine: { id: string | null; pool: string; market?: Market | undefined },
): boolean {
  if (machine.market !== undefined) return machine.market === 'spot';
  const launchedAs = earlier?.find(({ ids }) => ids.includes(machine.id ?? ''))?.pool;
  return (launchedAs ?? template.pools.find(({ name }) => name === machine.pool))?.spot ?? false;
}
