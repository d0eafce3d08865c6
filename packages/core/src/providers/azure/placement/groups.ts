import type { Pool } from '../../../model/template.ts';
import { readPoolSettings } from '../settings.ts';

/** No name that a config gives has a dot. */
const fabricSuffix = '.fabric';

export const mostInSet = 200;

/** The availability set and the proximity placement group that a pool's VMs join. */
export interface PlacementGroups {
  set: string | undefined;
  /** A name, or the id of one that is not Muster's. */
  proximity: string | undefined;
}

/** InfiniBand joins plain VMs only within one availability set, so `fabric` gives a pool one unless it names its own. */
export function placementGroupsOf(pool: Pool): PlacementGroups {
  const { availability_set: set, proximity_placement_group: proximity } = readPoolSettings(pool);
  if (!pool.fabric) return { set, proximity };
  return { set: set ?? pool.name + fabricSuffix, proximity: proximity ?? (set ?? pool.name) + fabricSuffix };
}

export function isMadeForFabric(name: string): boolean {
  return name.toLowerCase().endsWith(fabricSuffix);
}
