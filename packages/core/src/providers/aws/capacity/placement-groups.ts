import {
  CreatePlacementGroupCommand,
  DeletePlacementGroupCommand,
  DescribePlacementGroupsCommand,
  type EC2Client,
  type PlacementGroup,
} from '@aws-sdk/client-ec2';
import { exponential, retry } from '../../../base/retry.ts';
import { cloudTagsOf } from '../../../cloud/cloud-tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { mayHaveFabric } from '../details.ts';
import { awsCodeOf, tolerating } from '../errors.ts';
import type { AwsSession } from '../session.ts';
import { clusterTags, ownedBy, tagKeys, tagOf, toTagList } from '../tags.ts';
import { traits } from '../traits.ts';

/** Returns its name. A cluster placement group cannot span zones, so a pool that moves gets another. */
export async function ensurePlacementGroup(
  { ec2 }: AwsSession,
  cluster: Cluster,
  { pool, zone }: { pool: string; zone: string },
): Promise<string> {
  const GroupName = `muster-${cluster.id}-${pool}-${zone}`;
  const Tags = toTagList({ ...cloudTagsOf(cluster.cloud), ...clusterTags(cluster), [tagKeys.pool]: pool });
  const creation = new CreatePlacementGroupCommand({
    GroupName,
    Strategy: 'cluster',
    TagSpecifications: [{ ResourceType: 'placement-group', Tags }],
  });
  await tolerating(/^InvalidPlacementGroup\.Duplicate$/, ec2.send(creation));
  return GroupName;
}

/** Whether the credentials have the policy that these groups need, without which `destroy` could not finish. */
export async function mayListPlacementGroups({ ec2 }: AwsSession): Promise<boolean> {
  const listing = new DescribePlacementGroupsCommand({ Filters: [{ Name: 'tag-key', Values: [tagKeys.cluster] }] });
  return (await tolerating(/^UnauthorizedOperation$/, ec2.send(listing))) !== undefined;
}

/** Those of the pools that have gone, or have lost their `fabric`. One that still holds a node waits for `destroy`. */
export async function deleteUnusedPlacementGroups({ ec2 }: AwsSession, cluster: Cluster): Promise<void> {
  const inUse = cluster.template.pools.flatMap(({ name, fabric }) => (fabric ? name : []));
  for (const { GroupName, Tags } of await listOwnGroups(ec2, cluster)) {
    if (inUse.includes(tagOf(Tags, tagKeys.pool) ?? '')) continue;
    await tolerating(
      /^InvalidPlacementGroup\.(InUse|Unknown)$/,
      ec2.send(new DeletePlacementGroupCommand({ GroupName })),
    );
  }
}

/** Those of every pool and zone that the cluster has had. */
export async function deletePlacementGroups(
  { ec2, clock }: AwsSession,
  cluster: Cluster,
  signal: AbortSignal,
): Promise<void> {
  for (const { GroupName } of await listOwnGroups(ec2, cluster)) {
    // An instance that has just gone may still count as a member.
    await retry(
      { clock, signal, pauseMs: exponential(1000, 10_000), limitMs: traits.lagMs },
      () => tolerating(/^InvalidPlacementGroup\.Unknown$/, ec2.send(new DeletePlacementGroupCommand({ GroupName }))),
      (error) => awsCodeOf(error) === 'InvalidPlacementGroup.InUse',
    );
  }
}

async function listOwnGroups(ec2: EC2Client, cluster: Cluster): Promise<PlacementGroup[]> {
  const hasFabric = mayHaveFabric(cluster);
  if (hasFabric === false) return [];
  const listing = ec2.send(new DescribePlacementGroupsCommand({ Filters: ownedBy(cluster) }));
  // Where the record does not tell, credentials that may not list any are taken to have made none.
  const { PlacementGroups = [] } = (await (hasFabric ? listing : listing.catch(() => undefined))) ?? {};
  return PlacementGroups.filter(
    ({ Tags, State }) => tagOf(Tags, tagKeys.cluster) === cluster.id && State !== 'deleted' && State !== 'deleting',
  );
}
