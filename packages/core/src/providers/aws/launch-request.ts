import { VolumeType, type _InstanceType, type ResourceType, type RunInstancesRequest } from '@aws-sdk/client-ec2';
import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import { encodeUserData } from '../../cloud/cloud-init.ts';
import { cloudTagsOf } from '../../cloud/cloud-tags.ts';
import type { Batch } from '../../cloud/contract.ts';
import { userDataWithKeys } from '../../cloud/launch-keys.ts';
import type { Cluster } from '../../model/cluster.ts';
import { consoleName, formatRanges, nodeName } from '../../model/names.ts';
import type { Market } from '../../model/placement.ts';
import type { Pool } from '../../model/template.ts';
import type { EfaSlot } from './capacity/efa.ts';
import { marketFor, marketOptions } from './capacity/markets.ts';
import type { CfnStack } from './cloudformation/lookup.ts';
import { detailsOf, homeOf, type PoolDetails } from './details.ts';
import { keyPairName } from './key-pair.ts';
import { stateOf } from './network/listing.ts';
import { fabricGroupOutput, securityGroupOutput } from './network/template.ts';
import { readPoolSettings } from './settings.ts';
import { clusterTags, tagKeys, toTagList } from './tags.ts';

// The SDK's list of types is as old as its release. `resolve` has checked this one with EC2 itself.
const instanceType = z.custom<_InstanceType>((value) => typeof value === 'string');

/** What a launch uses of all that `prepare` makes. Only a dry run can do without. */
export interface LaunchPlace {
  subnet?: string | undefined;
  groups: string[];
  keyName?: string | undefined;
  zone?: string | undefined;
  /** One that Muster has made. */
  placementGroup?: string | undefined;
  efaSlots?: EfaSlot[];
}

type Order = Omit<Batch, 'token'>;

/** The pool's subnet in a zone that has been opened for it, or else its own. */
export function subnetIn(cluster: Cluster, pool: string, zone?: string): { subnet: string; zone: string | undefined } {
  const { place } = requirePool(cluster, pool);
  const home = { subnet: place.subnet, zone: homeOf(detailsOf(cluster), pool) };
  const found = zone === undefined ? home : [home, ...(place.elsewhere ?? [])].find((other) => other.zone === zone);
  if (found) return found;
  throw new MusterError('invalid', `${cluster.name}/${pool} has no subnet in ${zone}.`);
}

/** Undefined unless the stack is ready, and has all that the pool needs. */
export function placeIn(
  stack: CfnStack | undefined,
  cluster: Cluster,
  pool: Pool,
  name = subnetIn(cluster, pool.name).subnet,
): (LaunchPlace & { subnet: string }) | undefined {
  if (!stack || stateOf(stack) !== 'ready') return undefined;
  const wanted = [securityGroupOutput, ...(pool.fabric ? [fabricGroupOutput] : [])];
  const groups = wanted.flatMap((output) => stack.outputs[output] || []);
  const subnet = detailsOf(cluster).network.kind === 'own' ? stack.outputs[name] : name;
  if (groups.length < wanted.length || !subnet) return undefined;
  const { securityGroups } = requirePool(cluster, pool.name).place;
  return { subnet, groups: [...groups, ...securityGroups], keyName: keyPairName(cluster, pool) };
}

export function requirePool(cluster: Cluster, name: string): { pool: Pool; image: string; place: PoolDetails } {
  const pool = cluster.template.pools.find((other) => other.name === name);
  const image = cluster.resolution.pools.find((other) => other.name === name)?.image;
  const place = detailsOf(cluster).pools.find((other) => other.pool === name);
  if (pool && image && place) return { pool, image, place };
  throw new MusterError('invalid', `${cluster.name} was started without a pool named ${name}.`);
}

/** The placement group that is not Muster's: the one that the pool names, or that its reservation lies in. */
export function givenPlacementGroup(pool: Pool, { reserved }: PoolDetails, market: Market): string | undefined {
  const ofReservation = market === 'reserved' || pool.fabric ? reserved?.placementGroup : undefined;
  return readPoolSettings(pool).placement_group ?? ofReservation;
}

/** Made from nothing that varies, because EC2 refuses a repeated token if any parameter differs. */
export function launchRequest(cluster: Cluster, batch: Order, place: LaunchPlace): RunInstancesRequest {
  const { pool, image, place: details } = requirePool(cluster, batch.pool);
  const { instance_profile: profile } = readPoolSettings(pool);
  const market = marketFor(pool, batch);
  const placement = place.placementGroup ?? givenPlacementGroup(pool, details, market);
  const Tags = toTagList(batchTags(cluster, pool, batch));
  const tagged: ResourceType[] = ['instance', 'volume', 'network-interface'];
  if (market === 'spot') tagged.push('spot-instances-request');
  const [primary, ...others] = place.efaSlots ?? [];
  const inSubnet = {
    SubnetId: place.subnet,
    Groups: place.groups.length > 0 ? place.groups : undefined,
    DeleteOnTermination: true,
  };
  return {
    MinCount: 1,
    MaxCount: batch.numbers.length,
    ImageId: image,
    InstanceType: instanceType.parse(batch.type),
    KeyName: place.keyName,
    Placement: (placement ?? place.zone) ? { GroupName: placement, AvailabilityZone: place.zone } : undefined,
    NetworkInterfaces: [
      {
        DeviceIndex: 0,
        ...primary,
        ...inSubnet,
        PrivateIpAddress: batch.own?.ip,
        // Beside other interfaces, EC2 refuses even `false`.
        AssociatePublicIpAddress: others.length > 0 ? undefined : pool.publicIp,
      },
      ...others.map((slot) => ({ ...slot, ...inSubnet })),
    ],
    BlockDeviceMappings: details.disks.map(({ device, sizeGb, type, iops }) => ({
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
    ...marketOptions(pool, details, market),
    IamInstanceProfile: profile === undefined ? undefined : { [profile.startsWith('arn:') ? 'Arn' : 'Name']: profile },
    UserData: encodeUserData(userDataWithKeys(cluster.template, pool)),
    TagSpecifications: tagged.map((ResourceType) => ({ ResourceType, Tags })),
  };
}

/** One call's instances all get the same tags, so those of a larger batch bear their pool's name until `label`. */
function batchTags(cluster: Cluster, pool: Pool, { numbers, own }: Order): Record<string, string> {
  const only = numbers.length === 1 ? numbers[0] : undefined;
  return {
    ...cloudTagsOf(cluster.cloud),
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
