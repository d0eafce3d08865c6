import {
  AuthorizeSecurityGroupIngressCommand,
  CreateRouteCommand,
  DeleteRouteCommand,
  ReplaceRouteCommand,
  RevokeSecurityGroupIngressCommand,
  type IpPermission,
  type Route,
  type RouteTable,
} from '@aws-sdk/client-ec2';
import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { tolerating } from '../errors.ts';
import { findMachines } from '../machines.ts';
import { findStack } from '../network/listing.ts';
import { listRouteTables, listSecurityGroups } from '../network/resources.ts';
import { securityGroupOutput } from '../network/template.ts';
import type { AwsSession } from '../session.ts';
import { ownedBy } from '../tags.ts';
import type { AwsJob } from '../wait.ts';

// A route takes no tag. So a range's rule, which has this description, says that its routes are Muster's:
// it is made before them and deleted after them.
const rangeMark = 'muster:gateway';

export interface RouteState {
  tables: RouteTable[];
  /** The nodes' security group. */
  group: string;
  /** The ranges from which it lets in everything: by Muster's rules, and by someone else's. */
  admitted: string[];
  admittedByOthers: string[];
}

export async function readRoutes(session: AwsSession, cluster: Cluster): Promise<RouteState> {
  const [stack, tables, groups] = await Promise.all([
    findStack(session, cluster),
    listRouteTables(session.ec2, ownedBy(cluster)),
    listSecurityGroups(session.ec2, ownedBy(cluster)),
  ]);
  const group = groups.find(({ GroupId }) => GroupId === stack?.outputs[securityGroupOutput]);
  if (!group?.GroupId || tables.length === 0) {
    throw new MusterError(
      'conflict',
      `${cluster.name} has no network of its own to route. See \`muster ls ${cluster.name}\`.`,
    );
  }
  const rules = (group.IpPermissions ?? []).flatMap(({ IpProtocol, IpRanges = [] }) =>
    IpProtocol === '-1' ? IpRanges : [],
  );
  const ranges = (ours: boolean): string[] =>
    rules.flatMap(({ CidrIp, Description }) => ((Description === rangeMark) === ours ? (CidrIp ?? []) : []));
  return { tables, group: group.GroupId, admitted: ranges(true), admittedByOthers: ranges(false) };
}

/** The route to a stopped instance is listed as a blackhole, and works again when it starts. So it counts. */
export function routedRanges({ tables, admitted }: RouteState, nic: string): string[] {
  return admitted
    .filter((range) => tables.every((table) => routeTo(table, range)?.NetworkInterfaceId === nic))
    .toSorted();
}

/** Makes every table send exactly these ranges to the interface `nic`, and the nodes let them in. */
export async function sendRanges(job: AwsJob, cluster: Cluster, nic: string, ranges: readonly string[]): Promise<void> {
  const routeState = await readRoutes(job, cluster);
  const { tables, group: GroupId, admitted } = routeState;
  const isOurs = await routeOwnership(job, cluster, routeState, nic);
  requireUnclaimed(cluster, routeState, ranges, isOurs);
  const { ec2, watch } = job;

  // Ranges are removed first, to make room within the quotas.
  for (const range of admitted.filter((other) => !ranges.includes(other))) {
    watch.signal.throwIfAborted();
    for (const table of tables) {
      const route = routeTo(table, range);
      const request = { RouteTableId: table.RouteTableId, DestinationCidrBlock: range };
      if (route && isOurs(route))
        await tolerating(/^InvalidRoute\.NotFound$/, ec2.send(new DeleteRouteCommand(request)));
    }
    const revocation = new RevokeSecurityGroupIngressCommand({ GroupId, IpPermissions: rulesFor([range]) });
    await tolerating(/Permission\.NotFound$/, ec2.send(revocation));
  }

  const joining = ranges.filter((range) => !admitted.includes(range));
  if (joining.length > 0) {
    watch.signal.throwIfAborted();
    // One call, so that it is all or none at the group's quota.
    const admission = new AuthorizeSecurityGroupIngressCommand({ GroupId, IpPermissions: rulesFor(joining) });
    await tolerating(/\.Duplicate$/, ec2.send(admission));
  }
  for (const table of tables) {
    for (const range of ranges) {
      watch.signal.throwIfAborted();
      const route = routeTo(table, range);
      const request = { RouteTableId: table.RouteTableId, DestinationCidrBlock: range, NetworkInterfaceId: nic };
      if (!route) await tolerating(/^RouteAlreadyExists$/, ec2.send(new CreateRouteCommand(request)));
      else if (route.NetworkInterfaceId !== nic) await ec2.send(new ReplaceRouteCommand(request));
    }
  }
}

/** Gives a table that an update has added the routes of the others. A gateway that is gone gets them when it is back. */
export async function spreadRoutes(job: AwsJob, cluster: Cluster): Promise<void> {
  const { tables, admitted } = await readRoutes(job, cluster);
  for (const range of admitted) {
    const routes = tables.map((table) => routeTo(table, range));
    const { NetworkInterfaceId } = routes.find((route) => route?.NetworkInterfaceId) ?? {};
    for (const { RouteTableId } of NetworkInterfaceId ? tables.filter((_, index) => !routes[index]) : []) {
      const creation = new CreateRouteCommand({ RouteTableId, DestinationCidrBlock: range, NetworkInterfaceId });
      await tolerating(/^(RouteAlreadyExists|InvalidNetworkInterfaceI[Dd]\.NotFound)$/, job.ec2.send(creation));
    }
  }
}

/** Muster's routes lead to this gateway or to an earlier one, whose interface may be gone. */
async function routeOwnership(
  session: AwsSession,
  cluster: Cluster,
  { tables, admitted }: RouteState,
  nic: string,
): Promise<(route: Route) => boolean> {
  const elsewhere = tables.flatMap(({ Routes = [] }) => Routes).filter((route) => route.NetworkInterfaceId !== nic);
  const targets = await findMachines(session, [...new Set(elsewhere.flatMap(({ InstanceId }) => InstanceId ?? []))]);
  return ({ NetworkInterfaceId, InstanceId, State, DestinationCidrBlock: range = '' }) => {
    if (NetworkInterfaceId === undefined) return false;
    if (NetworkInterfaceId === nic) return true;
    const target = targets.find(({ id }) => id === InstanceId);
    if (target) return target.clusterId === cluster.id;
    return State === 'blackhole' || admitted.includes(range);
  };
}

function requireUnclaimed(
  cluster: Cluster,
  { tables, group, admittedByOthers }: RouteState,
  ranges: readonly string[],
  isOurs: (route: Route) => boolean,
): void {
  for (const range of ranges) {
    const table = tables.find(({ Routes = [] }) =>
      Routes.some((route) => route.DestinationCidrBlock === range && !isOurs(route)),
    );
    const conflict = table
      ? `${table.RouteTableId} has a route to it`
      : admittedByOthers.includes(range) && `${group} has a rule for all traffic from it`;
    if (!conflict) continue;
    throw new MusterError(
      'conflict',
      `${cluster.name} cannot route ${range} to its gateway: ${conflict} that Muster did not make. Delete that, then try again.`,
    );
  }
}

function routeTo({ Routes = [] }: RouteTable, range: string): Route | undefined {
  return Routes.find(({ DestinationCidrBlock }) => DestinationCidrBlock === range);
}

function rulesFor(ranges: readonly string[]): IpPermission[] {
  return [{ IpProtocol: '-1', IpRanges: ranges.map((CidrIp) => ({ CidrIp, Description: rangeMark })) }];
}
