import {
  RunInstancesCommand,
  VolumeType,
  type _InstanceType,
  type ResourceType,
  type RunInstancesRequest,
} from '@aws-sdk/client-ec2';
import * as z from 'zod';
import { MusterError, toFault, type Fault } from '../../base/errors.ts';
import type { Batch, Outcome } from '../../cloud/contract.ts';
import type { Cluster } from '../../model/cluster.ts';
import { consoleName, formatRanges, nodeName } from '../../model/names.ts';
import type { Pool } from '../../model/template.ts';
import { watchAttempts } from './attempts.ts';
import type { CfnStack } from './cloudformation/lookup.ts';
import { detailsOf } from './details.ts';
import { awsCodeOf, explain } from './errors.ts';
import { keyPairName } from './key-pair.ts';
import { findStack, stateOf } from './network/listing.ts';
import { subnetHolding } from './network/subnet.ts';
import { securityGroupOutput } from './network/template.ts';
import type { AwsSession } from './session.ts';
import { readPoolSettings } from './settings.ts';
import { clusterTags, tagKeys, toTagList } from './tags.ts';

// The SDK's list of types is as old as its release. `resolve` has checked this one with EC2 itself.
const instanceType = z.custom<_InstanceType>((value) => typeof value === 'string');

export async function launch(session: AwsSession, cluster: Cluster, batch: Batch): Promise<Outcome[]> {
  if (batch.numbers.length === 0) return [];
  let inDoubt = (): boolean => false;
  try {
    const [stack, home] = await Promise.all([
      findStack(session, cluster),
      subnetHolding(session, cluster, batch.own?.ip),
    ]);
    const command = new RunInstancesCommand(launchRequest(cluster, batch, stack, home));
    inDoubt = watchAttempts(command);
    const { Instances = [], $metadata } = await session.ec2.send(command);
    const granted = new Map(Instances.map(({ AmiLaunchIndex = 0, InstanceId }) => [AmiLaunchIndex, InstanceId]));
    // EC2 grants at least one or fails, so a reply with none is not EC2's.
    if (granted.size === 0) {
      inDoubt = () => true;
      throw new Error('the reply names no instances');
    }
    const shortage: Fault = {
      kind: 'capacity',
      message:
        `AWS granted only ${granted.size} of ${batch.numbers.length} ${batch.type} in ${Instances[0]?.Placement?.AvailabilityZone ?? session.settings.region}` +
        `${$metadata.requestId ? ` (request ${$metadata.requestId})` : ''}. Try again later, list a second size for the pool, or check the account's vCPU quota.`,
    };
    return batch.numbers.map((_, index) => {
      const id = granted.get(index);
      return id === undefined ? { status: 'rejected', fault: shortage } : { status: 'accepted', id };
    });
  } catch (error) {
    const fault = toFault(explain(error, `launch ${batch.type} nodes`, session.settings));
    // The `Idempotent` errors say that an earlier call with this token went through.
    const status = inDoubt() || awsCodeOf(error)?.startsWith('Idempotent') ? 'unknown' : 'rejected';
    return batch.numbers.map(() => ({ status, fault }));
  }
}

/** Made from nothing that varies, because EC2 refuses a repeated token if any parameter differs. */
function launchRequest(
  cluster: Cluster,
  batch: Batch,
  stack: CfnStack | undefined,
  home?: string,
): RunInstancesRequest {
  const details = detailsOf(cluster);
  const pool = cluster.template.pools.find(({ name }) => name === batch.pool);
  const image = cluster.resolution.pools.find(({ name }) => name === batch.pool)?.image;
  const place = details.pools.find((other) => other.pool === batch.pool);
  if (!pool || !image || !place)
    throw new MusterError('invalid', `${cluster.name} was started without a pool named ${batch.pool}.`);

  const outputs = stack && stateOf(stack) === 'ready' ? stack.outputs : undefined;
  const group = outputs?.[securityGroupOutput];
  const subnet = details.network.kind === 'own' ? outputs?.[place.subnet] : (home ?? place.subnet);
  // Without these, EC2 would put the nodes in the account's default network.
  if (!group || !subnet) {
    throw new MusterError(
      'conflict',
      `The network of ${cluster.name} is ${stack ? `not ready (${stack.status})` : 'missing'}. Make it with \`muster up ${cluster.template.name} --name ${cluster.name}\`.`,
    );
  }

  const { instance_profile: profile, spot_price: price, placement_group: placement } = readPoolSettings(pool);
  const Tags = toTagList(batchTags(cluster, pool, batch));
  const tagged: ResourceType[] = ['instance', 'volume', 'network-interface'];
  if (pool.spot) tagged.push('spot-instances-request');
  return {
    ClientToken: batch.token,
    MinCount: 1,
    MaxCount: batch.numbers.length,
    ImageId: image,
    InstanceType: instanceType.parse(batch.type),
    KeyName: keyPairName(cluster, pool),
    Placement: placement === undefined ? undefined : { GroupName: placement },
    NetworkInterfaces: [
      {
        DeviceIndex: 0,
        SubnetId: subnet,
        PrivateIpAddress: batch.own?.ip,
        Groups: [group, ...place.securityGroups],
        AssociatePublicIpAddress: pool.publicIp,
        DeleteOnTermination: true,
      },
    ],
    BlockDeviceMappings: place.disks.map(({ device, sizeGb, type, iops }) => ({
      DeviceName: device,
      Ebs: {
        VolumeSize: sizeGb,
        VolumeType: z.enum(VolumeType).parse(type),
        Iops: iops,
        Encrypted: true,
        DeleteOnTermination: true,
      },
    })),
    MetadataOptions: { HttpEndpoint: 'enabled', HttpTokens: 'required' },
    // A persistent request would launch a node again after Muster had deleted it.
    InstanceMarketOptions: pool.spot
      ? {
          MarketType: 'spot',
          SpotOptions: {
            SpotInstanceType: 'one-time',
            InstanceInterruptionBehavior: 'terminate',
            MaxPrice: price?.toString(),
          },
        }
      : undefined,
    IamInstanceProfile: profile === undefined ? undefined : { [profile.startsWith('arn:') ? 'Arn' : 'Name']: profile },
    UserData: pool.userData ? Buffer.from(pool.userData).toString('base64') : undefined,
    TagSpecifications: tagged.map((ResourceType) => ({ ResourceType, Tags })),
  };
}

/** One call's instances all get the same tags, so those of a larger batch bear their pool's name until `label`. */
function batchTags(cluster: Cluster, pool: Pool, { numbers, own }: Batch): Record<string, string> {
  const only = numbers.length === 1 ? numbers[0] : undefined;
  return {
    ...(own?.tags ?? pool.tags),
    ...(own?.name !== undefined && { [tagKeys.alias]: own.name }),
    ...clusterTags(cluster),
    [tagKeys.pool]: pool.name,
    [tagKeys.numbers]: formatRanges(numbers),
    [tagKeys.name]: consoleName(
      cluster.name,
      own?.name ?? (only === undefined ? pool.name : nodeName(pool.name, only)),
    ),
  };
}
