import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Cluster } from '../../packages/core/src/model/cluster.ts';
import { stageAws } from '../fakes/aws/stage.ts';
import { aBatch, aPool, aTemplate, aWatch, idsOf, ownNetwork } from '../contract/providers/fixtures.ts';
import { gatewaysSuite, type GatewaysRig } from '../contract/providers/gateways.ts';

const { aws, account, open, prepared } = await stageAws();
const { ec2 } = aws;

const owned = ({ id }: Cluster) => ({ Filters: [{ Name: 'tag:muster:cluster', Values: [id] }] });
const tablesOf = async (cluster: Cluster) => (await ec2.describeRouteTables(owned(cluster))).RouteTables!;

const rig: GatewaysRig = {
  ...account,
  async listing(cluster, id) {
    const instances = await aws.instances();
    const gateway = instances.find(({ InstanceId }) => InstanceId === id)!;
    const node = instances.find(({ Tags }) => Tags!.some(({ Value }) => Value === 'compute'))!;
    const { SecurityGroups } = await ec2.describeSecurityGroups(owned(cluster));
    const [gatewayRules, nodeRules] = [gateway, node].map(({ NetworkInterfaces }) =>
      NetworkInterfaces![0].Groups!.flatMap(
        ({ GroupId }) => SecurityGroups!.find((group) => group.GroupId === GroupId)?.IpPermissions ?? [],
      ),
    );
    const udp = (rules: typeof nodeRules) =>
      rules
        .filter((rule) => rule.IpProtocol === 'udp' && rule.IpRanges![0].CidrIp === '0.0.0.0/0')
        .map((rule) => rule.FromPort!);
    const tables = (await tablesOf(cluster)).map(({ Routes }) =>
      Routes!.filter((route) => route.GatewayId !== 'local' && route.DestinationCidrBlock !== '0.0.0.0/0'),
    );
    const card = gateway.NetworkInterfaces![0].NetworkInterfaceId;
    return {
      routes: tables.map((routes) =>
        routes.filter((route) => route.NetworkInterfaceId === card).map((route) => route.DestinationCidrBlock!),
      ),
      routed: tables.flat().map((route) => route.DestinationCidrBlock!),
      admitted: nodeRules.flatMap((rule) =>
        rule.IpProtocol === '-1' ? rule.IpRanges!.map(({ CidrIp }) => CidrIp!) : [],
      ),
      forwards: gateway.SourceDestCheck === false,
      udpPorts: { gateway: udp(gatewayRules), others: udp(nodeRules) },
    };
  },
  async addForeignRoute(cluster, DestinationCidrBlock) {
    const [{ RouteTableId }] = await tablesOf(cluster);
    const [{ InternetGatewayId: GatewayId }] = (await ec2.describeInternetGateways(owned(cluster))).InternetGateways!;
    await ec2.createRoute({ RouteTableId, DestinationCidrBlock, GatewayId });
    return { remove: () => ec2.deleteRoute({ RouteTableId, DestinationCidrBlock }) };
  },
};

gatewaysSuite('aws', async () => rig);

test("an update's new table gets the routes, and others' routes and rules are neither taken over nor deleted", async () => {
  const [east, theirs, admitted, ownWay] = [1, 2, 3, 4].map((part) => `10.${part}.0.0/16`);
  const gateway = { role: 'hub', port: 51_820, clientToClient: false, peerRange: '100.64.0.0/24' } as const;
  const before = await prepared(aTemplate([aPool('gateway', { publicIp: true })], ownNetwork({ gateway })));
  const provider = open();
  const [gateways, editing] = [await provider.gateways!(), await provider.editing!()];
  const [id] = idsOf(await provider.launch(before, aBatch(before, 'gateway', [1])));
  const route = (...ranges: string[]) => gateways.route(before, id, ranges, aWatch());
  const routing = await route(east);

  const template = { ...before.template, pools: [...before.template.pools, aPool('compute')] };
  const cluster = { ...before, template, resolution: (await editing.revise(before, template)).resolution };
  await editing.update(cluster, aWatch());
  idsOf(await provider.launch(cluster, aBatch(cluster, 'compute', [1])));
  assert.deepEqual(
    [(await rig.listing(cluster, id)).routes, await gateways.inspect(cluster, id)],
    [[[east], [east]], routing],
  );

  const [{ RouteTableId }] = await tablesOf(cluster);
  const [{ NetworkInterfaceId }] = (await aws.instances())[0].NetworkInterfaces!;
  const [{ GroupId }] = (await aws.instances())[1].NetworkInterfaces![0].Groups!;
  await rig.addForeignRoute(cluster, theirs);
  await ec2.createRoute({ RouteTableId, DestinationCidrBlock: ownWay, NetworkInterfaceId });
  await ec2.authorizeSecurityGroupIngress({
    GroupId,
    IpPermissions: [{ IpProtocol: '-1', IpRanges: [{ CidrIp: admitted }] }],
  });
  const untouched = await rig.listing(cluster, id);
  await assert.rejects(route(theirs), { kind: 'conflict', message: new RegExp(RouteTableId!) });
  await assert.rejects(route(admitted), { kind: 'conflict', message: new RegExp(GroupId!) });
  await assert.rejects(
    route(...Array.from({ length: 49 }, (_, part) => `172.16.${part}.0/24`)),
    /the limit on AWS is 48/,
  );
  aws.faults.refuse('AuthorizeSecurityGroupIngress', { code: 'RulesPerSecurityGroupLimitExceeded' });
  await assert.rejects(route(east, '10.9.0.0/16'), { kind: 'quota', message: /ssh_from/ });
  assert.deepEqual(await rig.listing(cluster, id), untouched);

  await route();
  const left = await rig.listing(cluster, id);
  assert.deepEqual([left.routed.toSorted(), left.admitted], [[theirs, ownWay], [admitted]]);
});
