import type { Cluster } from '../model/cluster.ts';

/** The tags that name a resource's owner, on any cloud. */
export const ownerTagKeys = {
  cluster: 'muster:cluster',
  clusterName: 'muster:cluster-name',
  pool: 'muster:pool',
  /** Of a node that is not named by its number. */
  alias: 'muster:name',
  /** A user's own stack has these two and never a cluster's, as CloudFormation copies them to its instances. */
  stack: 'muster:stack',
  stackName: 'muster:stack-name',
} as const;

export function clusterTags(cluster: Cluster): Record<string, string> {
  return { [ownerTagKeys.cluster]: cluster.id, [ownerTagKeys.clusterName]: cluster.name };
}
