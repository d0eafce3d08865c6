import { paginateDescribeStacks } from '@aws-sdk/client-cloudformation';
import { paginateDescribeInstances, type Instance } from '@aws-sdk/client-ec2';
import type { Clients } from './clients.ts';
import { heldFilesystems } from './filesystems.ts';

/** The instances that have not terminated. */
export async function liveInstances({ ec2 }: Pick<Clients, 'ec2'>): Promise<Instance[]> {
  const instances: Instance[] = [];
  // moto never forgets a terminated instance, and is slow to describe each.
  const Values = ['pending', 'running', 'stopping', 'stopped', 'shutting-down'];
  const Filters = [{ Name: 'instance-state-name', Values }];
  for await (const page of paginateDescribeInstances({ client: ec2 }, { Filters })) {
    instances.push(...(page.Reservations ?? []).flatMap((reservation) => reservation.Instances ?? []));
  }
  return instances;
}

/** The id of everything in a region that a new account would not have. Plain moto cannot list placement groups. */
export async function leftovers(
  { ec2, cloudformation, efs }: Clients,
  { isPlainMoto = false } = {},
): Promise<string[]> {
  const { Vpcs = [] } = await ec2.describeVpcs();
  const defaultVpc = Vpcs.find((vpc) => vpc.IsDefault)?.VpcId;
  const stacks = [];
  for await (const page of paginateDescribeStacks({ client: cloudformation }, {})) stacks.push(...(page.Stacks ?? []));
  const ids = async <T>(listing: Promise<T[] | undefined>, id: keyof T, isDefault?: (item: T) => unknown) =>
    ((await listing) ?? []).filter((item) => !isDefault?.(item)).map((item) => String(item[id]));
  const lists = await Promise.all([
    ids(liveInstances({ ec2 }), 'InstanceId'),
    ids(heldFilesystems({ efs }), 'id'),
    ids(Promise.resolve(stacks), 'StackName'),
    ids(Promise.resolve(Vpcs), 'VpcId', (vpc) => vpc.IsDefault),
    ids(
      ec2.describeVolumes().then((r) => r.Volumes),
      'VolumeId',
    ),
    // moto reads only one of this filter's values.
    ...['muster:cluster', 'muster:image'].map((key) =>
      ids(
        ec2.describeSnapshots({ Filters: [{ Name: 'tag-key', Values: [key] }] }).then((r) => r.Snapshots),
        'SnapshotId',
      ),
    ),
    ids(
      ec2.describeImages({ Owners: ['self'] }).then((r) => r.Images),
      'ImageId',
    ),
    ids(
      ec2.describeNetworkInterfaces().then((r) => r.NetworkInterfaces),
      'NetworkInterfaceId',
    ),
    ids(isPlainMoto ? Promise.resolve([]) : ec2.describePlacementGroups().then((r) => r.PlacementGroups), 'GroupName'),
    ids(
      ec2.describeKeyPairs().then((r) => r.KeyPairs),
      'KeyName',
    ),
    ids(
      ec2.describeAddresses().then((r) => r.Addresses),
      'AllocationId',
    ),
    ids(
      ec2.describeNatGateways().then((r) => r.NatGateways),
      'NatGatewayId',
      (nat) => nat.State === 'deleted',
    ),
    ids(
      ec2.describeSubnets().then((r) => r.Subnets),
      'SubnetId',
      (subnet) => subnet.VpcId === defaultVpc && subnet.DefaultForAz,
    ),
    ids(
      ec2.describeSecurityGroups().then((r) => r.SecurityGroups),
      'GroupId',
      (group) => group.GroupName === 'default',
    ),
    ids(
      ec2.describeRouteTables().then((r) => r.RouteTables),
      'RouteTableId',
      (table) => table.VpcId === defaultVpc && table.Associations?.some((a) => a.Main),
    ),
    ids(
      ec2.describeInternetGateways().then((r) => r.InternetGateways),
      'InternetGatewayId',
      (gateway) => gateway.Attachments?.some((a) => a.VpcId === defaultVpc),
    ),
  ]);
  return lists.flat();
}
