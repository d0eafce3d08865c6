import { paginateDescribeNetworkInterfaces } from '@aws-sdk/client-ec2';
import { addressInUse, requireInSubnet } from '../../../cloud/addresses.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { findStack } from '../network/listing.ts';
import { subnetOfPool } from '../network/subnet.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';

// The network's own address, its router, its DNS server and a spare.
const reservedAddresses = 4;

export async function checkAddress(
  session: AwsSession,
  cluster: Cluster,
  pool: string,
  address: string,
): Promise<void> {
  const { subnet, cidr } = await subnetOfPool(session, cluster, pool);
  requireInSubnet(address, cidr, reservedAddresses);
  const id = (await findStack(session, cluster))?.outputs[subnet] ?? subnet;
  const Filters = [
    { Name: 'subnet-id', Values: [id] },
    { Name: 'addresses.private-ip-address', Values: [address] },
  ];
  const [holder] = await collect(
    paginateDescribeNetworkInterfaces({ client: session.ec2 }, { Filters }),
    (page) => page.NetworkInterfaces,
  );
  if (holder) throw addressInUse(address, holder.Attachment?.InstanceId ?? holder.NetworkInterfaceId ?? 'an interface');
}
