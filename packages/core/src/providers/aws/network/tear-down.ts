import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { diagnose } from '../cloudformation/events.ts';
import { deleteStack } from '../cloudformation/lifecycle.ts';
import type { CfnStack } from '../cloudformation/lookup.ts';
import { deleteKeyPair } from '../key-pair.ts';
import type { AwsSession } from '../session.ts';
import { findAdditions, findNetworkUsers } from './blockers.ts';
import { deleteLeftovers } from './leftovers.ts';
import { findStack } from './listing.ts';

export async function tearDown(session: AwsSession, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  watch.signal.throwIfAborted();
  const [stack] = await Promise.all([findStack(session, cluster), requireUnused(session, cluster)]);
  if (stack) await deleteNetwork(session, cluster, stack, watch);
  await Promise.all([deleteLeftovers(session, cluster, watch.signal), deleteKeyPair(session, cluster)]);
}

/** CloudFormation would delete the routes that others still use, and fail on their subnet only many minutes later. */
export async function requireUnused(session: AwsSession, cluster: Cluster): Promise<void> {
  const users = await findNetworkUsers(session, cluster);
  if (users.length === 0) return;
  throw new MusterError(
    'conflict',
    `The network of ${cluster.name} cannot be deleted, as it is still used by ${listed(users)}. Remove those, then try again.`,
  );
}

export async function deleteNetwork(
  session: AwsSession,
  cluster: Cluster,
  stack: CfnStack,
  watch: NetworkWatch,
): Promise<void> {
  const { status, cause } = await deleteStack(session, stack, watch);
  if (status === 'DELETE_COMPLETE') return;

  const blockers = (await Promise.all([findNetworkUsers(session, cluster), findAdditions(session, cluster)])).flat();
  const { kind, advice } = diagnose(cause) ?? {
    kind: 'conflict',
    advice: 'Remove what depends on it, then try again.',
  };
  const holding = blockers.length > 0 ? ` It still holds ${listed(blockers)}.` : '';
  throw new MusterError(
    kind,
    `The network of ${cluster.name} could not be deleted (${status}). ${cause}.${holding} ${advice}`,
  );
}
