import type { Cluster } from './cluster.ts';
import type { Market } from './placement.ts';

/** By its listing. Where that does not tell, it is taken for one if its pool could give it one when it was launched. */
export function isSpot(
  { template, earlier }: Pick<Cluster, 'template' | 'earlier'>,
  machine: { id: string | null; pool: string; market?: Market | undefined },
): boolean {
  if (machine.market !== undefined) return machine.market === 'spot';
  const launchedAs = earlier?.find(({ ids }) => ids.includes(machine.id ?? ''))?.pool;
  return (launchedAs ?? template.pools.find(({ name }) => name === machine.pool))?.spot ?? false;
}
