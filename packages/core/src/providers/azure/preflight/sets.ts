import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { wantedIn } from '../../../model/cluster.ts';
import { isSame } from '../ids.ts';
import { mostInSet, placementGroupsOf } from '../placement/groups.ts';
import { faultOfFullSet } from '../placement/review.ts';

/** A pool can be scaled past the count that its template was checked with. */
export function checkSets({ cluster, machines }: Demand): Findings {
  const faults = machines.flatMap(({ action, pool }) => {
    const { set } = placementGroupsOf(pool);
    const count = cluster.template.pools
      .filter((other) => isSame(placementGroupsOf(other).set, set))
      .reduce((sum, { name }) => sum + wantedIn(cluster, name), 0);
    return action === 'launch' && count > mostInSet ? faultOfFullSet(pool, count) : [];
  });
  return { faults, notes: [] };
}
