import type { Pool } from '../../model/template.ts';
import { findOne } from '../find-one.ts';
import type { Findings } from '../findings.ts';
import { describeCapacity, needsOf, smallestThatFits } from '../generic-sizes.ts';
import type { Flavor } from './replies.ts';

/** The slug for each of a pool's sizes. `flavors` are those of the cluster's zone. */
export function chooseFlavors(pool: Pool, flavors: readonly Flavor[], { faults }: Findings): string[] {
  // By slug, so that of equals the shared `flex` comes before the dearer `plus`.
  const offered = flavors
    .map(({ slug, vcpu_count, memory_gb, gpu }) => ({
      id: slug,
      name: slug,
      cpus: vcpu_count,
      memoryMb: memory_gb * 1024,
      gpu,
    }))
    .toSorted((a, b) => a.id.localeCompare(b.id));
  const plain = offered.filter(({ gpu }) => !gpu);
  return pool.sizes.flatMap((size) => {
    const needs = needsOf(size);
    const { found, fault } = needs
      ? { found: smallestThatFits(needs, plain), fault: `No flavor has ${describeCapacity(needs)}. Name a flavor.` }
      : findOne('flavor', size, offered);
    if (!found) faults.push(`pools.${pool.name}.size: ${fault}`);
    return found?.id ?? [];
  });
}
