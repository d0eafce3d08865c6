import {
  AuthorizeSecurityGroupIngressCommand,
  CreateSecurityGroupCommand,
  DeleteSecurityGroupCommand,
  type SecurityGroup,
} from '@aws-sdk/client-ec2';
import { volumeTagKeys } from '../../../cloud/volume-tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { consoleName } from '../../../model/names.ts';
import type { Volume } from '../../../model/volume.ts';
import { awsCodeOf, tolerating } from '../errors.ts';
import { listSecurityGroups } from '../network/resources.ts';
import type { AwsSession } from '../session.ts';
import { clusterTags, ownedBy, tagKeys, tagOf, toTagList } from '../tags.ts';
import { type AwsJob, until } from '../wait.ts';

// A file system's mount targets have a group of their own, since the nodes' group also admits what lies behind a
// gateway. A mount target takes no tags, so being in that group is what makes it Muster's.

const nfsPort = 2049;

/** Where the nodes are. */
export interface NodeNetwork {
  vpc: string;
  group: string;
}

/** Those of one of the cluster's file systems or, without one, of all. */
export async function findTargetGroups(
  { ec2 }: AwsSession,
  cluster: Cluster,
  filesystem?: Volume,
): Promise<SecurityGroup[]> {
  return (await listSecurityGroups(ec2, ownedBy(cluster))).filter(({ Tags }) => {
    const key = tagOf(Tags, volumeTagKeys.key);
    return tagOf(Tags, tagKeys.cluster) === cluster.id && key !== undefined && key === (filesystem?.key ?? key);
  });
}

/** Makes the group that admits NFS from the nodes, or what is missing of it, and gives its id. */
export async function ensureTargetGroup(
  job: AwsJob,
  cluster: Cluster,
  filesystem: Volume,
  nodes: NodeNetwork,
): Promise<string> {
  const find = async (): Promise<SecurityGroup | undefined> =>
    (await findTargetGroups(job, cluster, filesystem)).find(({ VpcId }) => VpcId === nodes.vpc);
  let group = await find();
  if (!group) {
    await createGroup(job, cluster, filesystem, nodes.vpc);
    group = await until(job, `the security group of ${filesystem.name} to be listed`, find);
  }
  const { GroupId = '', IpPermissions = [] } = group;
  const admitsNodes = IpPermissions.some(
    ({ FromPort, UserIdGroupPairs = [] }) =>
      FromPort === nfsPort && UserIdGroupPairs.some((source) => source.GroupId === nodes.group),
  );
  if (admitsNodes) return GroupId;
  const rule = { IpProtocol: 'tcp', FromPort: nfsPort, ToPort: nfsPort, UserIdGroupPairs: [{ GroupId: nodes.group }] };
  await tolerating(
    /^InvalidPermission\.Duplicate$/,
    job.ec2.send(new AuthorizeSecurityGroupIngressCommand({ GroupId, IpPermissions: [rule] })),
  );
  return GroupId;
}

async function createGroup(job: AwsJob, cluster: Cluster, { key, name }: Volume, VpcId: string): Promise<void> {
  const Tags = toTagList({
    ...job.settings.tags,
    ...clusterTags(cluster),
    [volumeTagKeys.key]: key,
    [tagKeys.name]: consoleName(cluster.name, name),
  });
  const command = new CreateSecurityGroupCommand({
    VpcId,
    // A name is unique in its VPC, so a repeated call makes no second group.
    GroupName: `muster-${cluster.id}-${key}`,
    Description: `The mount targets of ${cluster.name}/${name}`,
    TagSpecifications: [{ ResourceType: 'security-group', Tags }],
  });
  job.watch.signal.throwIfAborted();
  await tolerating(/^InvalidGroup\.Duplicate$/, job.ec2.send(command));
}

/** The interface of a mount target holds its group for a while after EFS has stopped listing it. */
export async function deleteTargetGroups(job: AwsJob, groups: readonly SecurityGroup[]): Promise<void> {
  for (const { GroupId } of groups) {
    await until(job, `the interfaces in the security group ${GroupId} to go`, async () => {
      try {
        await tolerating(/NotFound$/, job.ec2.send(new DeleteSecurityGroupCommand({ GroupId })));
        return true;
      } catch (error) {
        if (awsCodeOf(error) === 'DependencyViolation') return false;
        throw error;
      }
    });
  }
}
