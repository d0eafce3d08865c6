import type { Cluster } from './cluster.ts';

/** It goes by the pool as it was when the machine was launched. */
export function isSpot({ template, earlier }: Cluster, machine: { id: string | null; pool: string }): boolean {
  const launchedAs = earlier?.find(({ ids }) => ids.includes(machine.id ?? ''))?.pool;
  return (launchedAs ?? template.pools.find(({ name }) => name === machine.pool))?.spot ?? false;
}
