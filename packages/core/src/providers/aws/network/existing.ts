import type { RouteTable, SecurityGroup, Subnet } from '@aws-sdk/client-ec2';
import { suggest } from '../../../base/suggest.ts';
import { plural } from '../../../base/wording.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { spreads } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';
import type { PoolPlacement } from '../details.ts';
import type { Offerings } from '../offerings.ts';
import type { AwsSession } from '../session.ts';
import { readPoolSettings } from '../settings.ts';
import { findJoinedSubnets } from './existing-subnets.ts';
import { type NetworkPlacement, zoneKeyOf } from './placement.ts';
import { listRouteTables, listSecurityGroups } from './resources.ts';
import { routeTableOf } from './subnet.ts';

interface CandidateSubnet {
  id: string;
  zone: string;
  freeAddresses: number;
  /** An internet gateway serves only nodes that have a public address. */
  outboundRoute: 'internet gateway' | 'other' | 'none';
}

/** Gives each pool one of the subnets that the template joins. Those in `settled` have theirs already. */
export async function placeInExistingNetwork(
  session: AwsSession,
  ids: string[],
  pools: readonly Pool[],
  offerings: Offerings,
  findings: Findings,
  settled: readonly PoolPlacement[] = [],
): Promise<NetworkPlacement | null> {
  const joined = await findJoinedSubnets(session, ids, findings);
  if (!joined) return null;
  const found = [...new Set([...joined.values()].flat())];
  const vpcs = [...new Set(found.flatMap(({ VpcId }) => VpcId ?? []))];
  if (vpcs.length > 1)
    findings.faults.push(`network.existing: These subnets lie in ${vpcs.join(' and ')}. Choose subnets of one VPC.`);
  const [vpc] = vpcs;
  if (vpc === undefined || vpcs.length > 1) return null;

  const inVpc = [{ Name: 'vpc-id', Values: [vpc] }];
  const [tables, groups] = await Promise.all([
    listRouteTables(session.ec2, inVpc),
    listSecurityGroups(session.ec2, inVpc),
  ]);
  const candidates = found.map((subnet) => toCandidate(subnet, tables));

  // The largest pool chooses first, as it has the fewest subnets that can hold it.
  const places = pools
    .toSorted((a, b) => b.count - a.count)
    .flatMap((pool) => {
      const securityGroups = findGroups(pool, groups, vpc, findings);
      const home = candidates.find(({ id }) =>
        settled.some((place) => place.pool === pool.name && place.subnet === id),
      );
      if (home) return [{ pool: pool.name, subnet: home.id, zone: home.zone, securityGroups }];
      const allowed = (readPoolSettings(pool).networks ?? ids).flatMap((word) => joined.get(word) ?? []);
      const open = candidates.filter(({ id }) => allowed.some(({ SubnetId }) => SubnetId === id));
      const subnet = chooseSubnet(pool, open, offerings, findings);
      if (!subnet) return [];
      subnet.freeAddresses -= pool.count;
      return [{ pool: pool.name, subnet: subnet.id, zone: subnet.zone, securityGroups }];
    });
  return { network: { kind: 'existing', vpc }, places };
}

/** The id of the best subnet with a free address that the pool may use in each zone. */
export async function subnetsByZone(
  session: AwsSession,
  ids: string[],
  pool: Pool,
  findings: Findings,
): Promise<Map<string, string>> {
  const joined = await findJoinedSubnets(session, readPoolSettings(pool).networks ?? ids, findings);
  const found = [...(joined?.values() ?? [])].flat();
  if (!found[0]?.VpcId) return new Map();
  const tables = await listRouteTables(session.ec2, [{ Name: 'vpc-id', Values: [found[0].VpcId] }]);
  const all = found.map((subnet) => toCandidate(subnet, tables));
  // Nodes that land behind another kind of route than their pool's would fail their setup, or be out of reach.
  const fitting = all.some((subnet) => suits(pool, subnet)) ? all.filter((subnet) => suits(pool, subnet)) : all;
  const byZone = new Map<string, string>();
  for (const { id, zone, freeAddresses } of fitting.toSorted((a, b) => b.freeAddresses - a.freeAddresses))
    if (freeAddresses > 0 && !byZone.has(zone)) byZone.set(zone, id);
  return new Map([...byZone].toSorted(([a], [b]) => a.localeCompare(b)));
}

function toCandidate(subnet: Subnet, tables: RouteTable[]): CandidateSubnet {
  const { SubnetId: id = '', AvailabilityZone: zone = '', AvailableIpAddressCount: freeAddresses = 0 } = subnet;
  return { id, zone, freeAddresses, outboundRoute: outboundRouteOf(id, tables) };
}

function suits(pool: Pool, { outboundRoute }: CandidateSubnet): boolean {
  return outboundRoute === (pool.publicIp ? 'internet gateway' : 'other');
}

function outboundRouteOf(subnet: string, tables: RouteTable[]): CandidateSubnet['outboundRoute'] {
  const route = routeTableOf(subnet, tables)?.Routes?.find(
    ({ DestinationCidrBlock, State }) => DestinationCidrBlock === '0.0.0.0/0' && State !== 'blackhole',
  );
  if (!route) return 'none';
  return route.GatewayId?.startsWith('igw-') ? 'internet gateway' : 'other';
}

function chooseSubnet(
  pool: Pool,
  candidates: CandidateSubnet[],
  offerings: Offerings,
  { faults, notes }: Findings,
): CandidateSubnet | undefined {
  const inZone = candidates.filter(({ zone }) => zone === (pool.zone ?? zone));
  if (inZone.length === 0) {
    faults.push(
      `pools.${pool.name}.${zoneKeyOf(pool)}: None of the existing subnets lies in ${pool.zone}. Add one that does, or remove the key.`,
    );
    return undefined;
  }
  const withRoom = inZone.filter(
    ({ freeAddresses }) => freeAddresses >= (spreads(pool) ? Math.min(1, pool.count) : pool.count),
  );
  const score = (subnet: CandidateSubnet): number =>
    2 * Number(offerings.serves(pool, subnet.zone)) + Number(suits(pool, subnet));
  const [subnet] = withRoom.toSorted((a, b) => score(b) - score(a));
  if (!subnet) {
    const room = Math.max(...inZone.map(({ freeAddresses }) => freeAddresses));
    faults.push(
      `pools.${pool.name}.count: The subnet with the most free addresses has space for ${plural(room, 'more node')}, not ${pool.count}. Lower the count, or join a larger subnet.`,
    );
  } else if (!suits(pool, subnet)) {
    notes.push(
      pool.publicIp
        ? `${subnet.id} has no route to an internet gateway, so the public addresses of ${pool.name} will not be reachable.`
        : `${subnet.id} has no outbound route for nodes without a public address, so ${pool.name} will not reach the internet.`,
    );
  }
  return subnet;
}

function findGroups(pool: Pool, groups: SecurityGroup[], vpc: string, { faults }: Findings): string[] {
  const ids = readPoolSettings(pool).security_groups.flatMap((wanted) => {
    const id = groups.find(({ GroupId, GroupName }) => GroupId === wanted || GroupName === wanted)?.GroupId;
    if (id !== undefined) return [id];
    const names = groups.flatMap((group) => (wanted.startsWith('sg-') ? group.GroupId : group.GroupName) ?? []);
    faults.push(
      `pools.${pool.name}.security_groups: ${vpc} has no security group ${wanted}. ${suggest(wanted, names)}`,
    );
    return [];
  });
  return [...new Set(ids)];
}
