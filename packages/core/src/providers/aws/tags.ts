import type { Filter, Tag } from '@aws-sdk/client-ec2';
import type { Cluster } from '../../model/cluster.ts';
import { ownerTagKeys } from '../tags.ts';

export { clusterTags } from '../tags.ts';

export const tagKeys = {
  ...ownerTagKeys,
  /** The numbers of a whole batch. An instance's own is the one at its `AmiLaunchIndex`. */
  numbers: 'muster:numbers',
  name: 'Name',
} as const;

/** Sorted, because a launch that is sent again must repeat its parameters exactly. */
export function toTagList(tags: Record<string, string>): { Key: string; Value: string }[] {
  return Object.entries(tags)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([Key, Value]) => ({ Key, Value }));
}

export function tagOf(tags: readonly Tag[] | undefined, key: string): string | undefined {
  return tags?.find((tag) => tag.Key === key)?.Value;
}

export function ownedBy(cluster: Cluster): Filter[] {
  return [{ Name: `tag:${tagKeys.cluster}`, Values: [cluster.id] }];
}
