import { clusterTags, ownerTagKeys } from '../../cloud/tags.ts';
import type { Cluster, NodeRef } from '../../model/cluster.ts';
import { isSame, keyOf } from './ids.ts';

export const tagKeys = {
  ...ownerTagKeys,
  number: 'muster:number',
  /** A group for volumes has this in place of the cluster's tag, and so is no network. */
  volumesOf: 'muster:volumes-of',
  /** The name of the disk whose place a restored one takes. */
  replaces: 'muster:replaces',
  /** On ElastiCluster's group, and on the parts of a VM that was taken over there. The value is the cluster's UUID. */
  claimedBy: 'muster:claimed-by',
  /** On an image's group, since Azure does not say when a group was made. */
  createdAt: 'muster:created-at',
  /** On a cluster's group, from when a blocked `destroy` starts to delete its NAT gateway until that is made again. */
  natRemoved: 'muster:nat-removed',
  /** On a group, before a file system's account or endpoint is made in it. No other group is searched for those. */
  filesystems: 'muster:filesystems',
  /** On a file system's account, until its share has been made. The value is the share's size. */
  pendingShare: 'muster:pending-share',
  /** The writer tags, on a cluster's group. */
  writer: 'muster:writer',
  status: 'muster:status',
} as const;

export function nodeTags(cluster: Cluster, { pool, number, name }: NodeRef): Record<string, string> {
  return {
    ...clusterTags(cluster),
    [tagKeys.pool]: pool,
    [tagKeys.number]: String(number),
    ...(name !== undefined && { [tagKeys.alias]: name }),
  };
}

export interface ArmTagged {
  tags?: Record<string, string> | undefined;
}

/** Azure ignores case in a tag's name, and may change it. */
export function tagOf({ tags }: ArmTagged, key: string): string | undefined {
  return Object.entries(tags ?? {}).find(([name]) => isSame(name, key))?.[1];
}

export function cloudTagsLackedBy(cloud: ArmTagged, resource: ArmTagged): Record<string, string> {
  return Object.fromEntries(Object.entries(cloud.tags ?? {}).filter(([key]) => tagOf(resource, key) === undefined));
}

/** A resource's own tags, with those of its cloud that they do not replace. */
export function withCloudTags(cloud: ArmTagged, tags: Record<string, string> = {}): Record<string, string> {
  return { ...cloudTagsLackedBy(cloud, { tags }), ...tags };
}

export function isOwnedBy(clusterId: string, resource: ArmTagged): boolean {
  return tagOf(resource, tagKeys.cluster) === clusterId;
}

/** With Muster's names in Muster's case. */
export function tagsIn({ tags = {} }: ArmTagged): Record<string, string> {
  return Object.fromEntries(
    Object.entries(tags).map(([key, value]) => [/^muster:/i.test(key) ? keyOf(key) : key, value]),
  );
}
