import { get, list, update } from '@azure/arm-resources/api/resourceGroups';
import { listByResourceGroup } from '@azure/arm-resources/api/resources';
import type { GenericResourceExpanded, ResourceGroup } from '@azure/arm-resources/models';
import type { Cluster } from '../../model/cluster.ts';
import { unlessMissing } from './errors.ts';
import { keyOf } from './ids.ts';
import { groupName } from './names.ts';
import { collect, collectInGroup } from './pages.ts';
import type { AzureSession } from './session.ts';
import { isOwnedBy, tagKeys, tagOf } from './tags.ts';
import { type AzureJob, until } from './wait.ts';

export type NamedGroup = ResourceGroup & { name: string };

function isNamed(group: ResourceGroup | undefined): group is NamedGroup {
  return group?.name !== undefined;
}

export async function readGroup({ arm }: AzureSession, name: string): Promise<NamedGroup | undefined> {
  const group = await unlessMissing(get(arm, name));
  return isNamed(group) ? group : undefined;
}

/** The groups that have this tag, whatever its value. */
export async function listGroups({ arm }: AzureSession, tagKey: string): Promise<NamedGroup[]> {
  const groups = await collect(list(arm, { filter: `tagName eq '${tagKey}'` }));
  return groups.filter(isNamed).filter((group) => tagOf(group, tagKey) !== undefined);
}

export async function findGroupByTag(session: AzureSession, clusterId: string): Promise<NamedGroup | undefined> {
  return (await listGroups(session, tagKeys.cluster)).find((group) => isOwnedBy(clusterId, group));
}

/** The group that carries the cluster's tag. It has another name if the cluster was adopted under a new one. */
export async function findGroup(session: AzureSession, cluster: Cluster): Promise<NamedGroup | undefined> {
  const group = await readGroup(session, groupName(cluster));
  return group && isOwnedBy(cluster.id, group) ? group : findGroupByTag(session, cluster.id);
}

/** What else a group holds. This listing lags, so for the types that were `asked` about directly it is not believed. */
export async function listOtherKinds(
  { arm }: AzureSession,
  group: string,
  asked: string[],
): Promise<GenericResourceExpanded[]> {
  return (await collectInGroup(listByResourceGroup(arm, group))).filter(
    ({ type }) => !asked.some((known) => `${keyOf(type)}/`.startsWith(`${keyOf(known)}/`)),
  );
}

export function isDeleting({ properties }: ResourceGroup): boolean {
  return /^deleting$/i.test(properties?.provisioningState ?? '');
}

/** The group of this name, or null once it is gone if it is being deleted. */
export function settledGroup(job: AzureJob, name: string): Promise<NamedGroup | null> {
  return until(job, `the deletion of ${name}`, async () => {
    const found = await readGroup(job.session, name);
    return found ? !isDeleting(found) && found : null;
  });
}

/** Takes Muster's tags off a group that has to stay. */
export async function removeOwnTags({ arm }: AzureSession, group: NamedGroup): Promise<void> {
  const tags = Object.entries(group.tags ?? {}).filter(([key]) => !keyOf(key).startsWith('muster:'));
  await update(arm, group.name, { tags: Object.fromEntries(tags) });
}
