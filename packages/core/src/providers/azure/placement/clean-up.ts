import { list as listSets } from '@azure/arm-compute/api/availabilitySets';
import { listByResourceGroup as listProximityGroups } from '@azure/arm-compute/api/proximityPlacementGroups';
import { detailsOf } from '../details.ts';
import { type GroupCleanup, removeOne } from '../group-cleanup.ts';
import { isSame } from '../ids.ts';
import { collectInGroup } from '../pages.ts';
import { availabilitySetKind, type GroupResource, proximityGroupKind } from '../resource-kinds.ts';
import { isOwnedBy } from '../tags.ts';
import { isMadeForFabric, placementGroupsOf } from './groups.ts';

/** Deletes the empty sets and groups that were made for a pool that has gone, or has lost `fabric`. */
export async function removeUnusedFabric(job: GroupCleanup): Promise<void> {
  const { session, cluster, group } = job;
  if (!detailsOf(cluster).hadFabric) return;
  const wanted = cluster.template.pools.map(placementGroupsOf).flatMap(({ set, proximity }) => [set, proximity]);
  const isUnused = (it: GroupResource, members: (readonly object[] | undefined)[]): boolean =>
    isOwnedBy(cluster.id, it) &&
    isMadeForFabric(it.name ?? '') &&
    !wanted.some((name) => isSame(name, it.name)) &&
    !members.some((some) => some?.length);

  for (const set of await collectInGroup(listSets(session.arm, group.name)))
    if (isUnused(set, [set.virtualMachines])) await removeOne(job, availabilitySetKind, set.name ?? '');
  for (const it of await collectInGroup(listProximityGroups(session.arm, group.name)))
    if (isUnused(it, [it.virtualMachines, it.availabilitySets, it.virtualMachineScaleSets]))
      await removeOne(job, proximityGroupKind, it.name ?? '');
}
