import {
  DescribeInstancesCommand,
  RunInstancesCommand,
  type RunInstancesRequest,
  TerminateInstancesCommand,
} from '@aws-sdk/client-ec2';
import { messageOf } from '../../../base/errors.ts';
import type { Demand } from '../../../cloud/demand.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { type Market, marketsOf } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';
import { detailsOf } from '../details.ts';
import { awsCodeOf, explain, isOutsideFreePlan } from '../errors.ts';
import { type LaunchPlace, launchRequest, placeIn } from '../launch-request.ts';
import { findStack } from '../network/listing.ts';
import type { AwsSession } from '../session.ts';
import { ownedBy } from '../tags.ts';

export interface LaunchRefusal {
  message: string;
  /** Whether the real launch would be refused too. */
  isCertain: boolean;
  /** It is of a market that the pool only falls back on. */
  isOfFallback?: boolean;
}

export type DryRun = (pool: Pool, type: string) => Promise<LaunchRefusal | undefined>;

/** Gives a function that asks EC2 whether it would allow a launch, or undefined if this cloud has no dry runs. */
export async function openDryRuns(session: AwsSession, { cluster, network }: Demand): Promise<DryRun | undefined> {
  const [isHonoured, stack] = await Promise.all([
    honoursDryRun(session, cluster),
    network ? undefined : findStack(session, cluster).catch(() => undefined),
  ]);
  if (!isHonoured) return undefined;
  const tryMarket = async (pool: Pool, type: string, market: Market): Promise<LaunchRefusal | undefined> => {
    const place = placeIn(stack, cluster, pool);
    const batch = { pool: pool.name, type, market, numbers: [1] };
    const request = launchRequest(cluster, batch, place ?? placeWithoutStack(cluster, pool));
    const error = await send(session, request);
    const code = awsCodeOf(error) ?? '';
    const isDenied = code === 'UnauthorizedOperation';
    // Any other error may be about what is yet to be made, and a real launch tells of it.
    if (!isDenied && !isOutsideFreePlan(error) && !/^(OptInRequired|Blocked|TagPolicyViolation)$/.test(code))
      return undefined;
    // With no stack, the account's default group and perhaps subnet stand in, and a policy may treat those otherwise.
    const isOfNode =
      /on resource: \S+:(instance|volume|image|role|spot-instances-request|capacity-reservation|group)\//.test(
        messageOf(error),
      );
    const { message } = explain(error, `launch ${type} for ${pool.name}`, session.settings);
    return { message, isCertain: !isDenied || place !== undefined || isOfNode };
  };
  // A launch goes on to the next market only for lack of capacity, so a denial in any may end it.
  return async (pool, type) => {
    const refusals = await Promise.all(marketsOf(pool).map((market) => tryMarket(pool, type, market)));
    const [first] = refusals;
    const later = refusals.find((refusal) => refusal !== undefined);
    return first ?? (later && { ...later, isCertain: false, isOfFallback: true });
  };
}

/** A server that only speaks EC2's API may ignore `DryRun` and launch, so it is first tried on a read. */
function honoursDryRun({ ec2 }: AwsSession, cluster: Cluster): Promise<boolean> {
  return ec2.send(new DescribeInstancesCommand({ DryRun: true, Filters: ownedBy(cluster) })).then(
    () => false,
    (error: unknown) => awsCodeOf(error) === 'DryRunOperation',
  );
}

function placeWithoutStack(cluster: Cluster, pool: Pool): LaunchPlace {
  const { network, pools } = detailsOf(cluster);
  const { subnet, securityGroups = [] } = pools.find((place) => place.pool === pool.name) ?? {};
  if (network.kind === 'existing') return { subnet, groups: securityGroups };
  return { zone: network.subnets.find(({ name }) => name === subnet)?.zone, groups: [] };
}

/** Returns EC2's error, which is `DryRunOperation` if it would have launched. */
async function send({ ec2 }: AwsSession, request: RunInstancesRequest): Promise<unknown> {
  const reply = await ec2.send(new RunInstancesCommand({ ...request, DryRun: true })).then(
    ({ Instances = [] }) => ({
      InstanceIds: Instances.flatMap(({ InstanceId }) => InstanceId ?? []),
      error: undefined,
    }),
    (error: unknown) => ({ InstanceIds: [], error }),
  );
  // No record would know of a machine that such a server launched after all.
  if (reply.InstanceIds.length > 0) await ec2.send(new TerminateInstancesCommand({ InstanceIds: reply.InstanceIds }));
  return reply.error;
}
