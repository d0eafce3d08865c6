import type { TestAws } from '../aws/server.ts';
import type { Host } from './host.ts';

/**
 * Gives each running host exactly the routes that its subnet's table has to other instances. As on AWS, a route leads
 * nowhere while its instance checks sources and destinations.
 */
export async function followRoutes(aws: TestAws, hosts: Map<string, Host>): Promise<void> {
  const [{ RouteTables: tables = [] }, { Reservations = [] }] = await Promise.all([
    aws.ec2.describeRouteTables({}),
    aws.ec2.describeInstances({}),
  ]);
  const instances = Reservations.flatMap(({ Instances = [] }) => Instances).filter(
    ({ InstanceId }) => hosts.get(InstanceId!)?.running,
  );
  for (const { InstanceId: id, SubnetId: subnet, VpcId: vpc } of instances) {
    const table =
      tables.find(({ Associations }) => Associations?.some(({ SubnetId }) => SubnetId === subnet)) ??
      tables.find(({ VpcId, Associations }) => VpcId === vpc && Associations?.some(({ Main }) => Main));
    const commands = (table?.Routes ?? []).flatMap((route) => {
      const target = instances.find(
        ({ InstanceId, NetworkInterfaces = [] }) =>
          InstanceId === route.InstanceId ||
          NetworkInterfaces.some(({ NetworkInterfaceId }) => NetworkInterfaceId === route.NetworkInterfaceId),
      );
      if (!target || target.InstanceId === id || target.SourceDestCheck !== false) return [];
      return `ip route add ${route.DestinationCidrBlock} via ${target.PrivateIpAddress} proto static`;
    });
    await hosts.get(id!)!.run(['ip route flush proto static', ...commands].join('\n'));
  }
}
