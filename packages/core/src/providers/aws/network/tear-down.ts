import type { NetworkInterface } from '@aws-sdk/client-ec2';
import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { mayHaveFilesystems } from '../../../model/volume.ts';
import { deletePlacementGroups } from '../capacity/placement-groups.ts';
import { diagnose } from '../cloudformation/events.ts';
import { deleteStack } from '../cloudformation/lifecycle.ts';
import type { CfnStack } from '../cloudformation/lookup.ts';
import { explain } from '../errors.ts';
import { deleteTargetGroups, findTargetGroups } from '../filesystems/security-group.ts';
import { deleteKeyPair } from '../key-pair.ts';
import type { AwsSession } from '../session.ts';
import { describeUsers, findAdditions, findNetworkUsers } from './blockers.ts';
import { deleteGuardDutyParts, findGuardDutyParts, type GuardDutyPart } from './guardduty.ts';
import { deleteLeftovers } from './leftovers.ts';
import { findStack } from './listing.ts';
import { deleteIdleNat } from './nat.ts';

export async function tearDown(
  session: AwsSession,
  cluster: Cluster,
  watch: NetworkWatch,
  agreed: readonly string[] = [],
): Promise<void> {
  watch.signal.throwIfAborted();
  try {
    const [stack, parts] = await Promise.all([findStack(session, cluster), requireUnblocked(session, cluster, agreed)]);
    await deleteGuardDutyParts({ ...session, watch }, parts);
    // A file system that was deleted by hand leaves its group, which would keep the stack from being deleted.
    if (mayHaveFilesystems(cluster))
      await deleteTargetGroups({ ...session, watch }, await findTargetGroups(session, cluster));
    if (stack) await deleteNetwork(session, cluster, stack, watch);
    await Promise.all([
      deleteLeftovers(session, cluster, watch.signal),
      deleteKeyPair(session, cluster),
      deletePlacementGroups(session, cluster, watch.signal),
    ]);
  } catch (error) {
    watch.signal.throwIfAborted();
    const { kind, message } = explain(error, `delete the network and key of ${cluster.name}`, session.settings);
    // Only these last until somebody acts.
    if (kind !== 'conflict' && kind !== 'auth') throw error;
    throw new MusterError(kind, [message, ...(await deleteIdleNat(session, cluster, watch))].join(' '));
  }
}

/** Returns GuardDuty's parts. They go only if nothing else is in the way, since it may be watching another's machine. */
async function requireUnblocked(
  session: AwsSession,
  cluster: Cluster,
  agreed: readonly string[],
): Promise<GuardDutyPart[]> {
  const [users, parts] = await Promise.all([findNetworkUsers(session, cluster), findGuardDutyParts(session, cluster)]);
  const others = users.filter(({ NetworkInterfaceId: id = '' }) => !parts.some((part) => part.interfaces.includes(id)));
  requireUnused(cluster, others);
  if (parts.length === 0) return [];
  const unnamed = parts.filter(({ id }) => !agreed.includes(id)).map(({ description }) => description);
  if (unnamed.length > 0) {
    throw new MusterError(
      'conflict',
      `The network of ${cluster.name} holds ${listed(unnamed)}, which the plan did not name. Run \`muster destroy ${cluster.name}\` for a plan that does.`,
    );
  }
  const additions = await findAdditions(session, cluster, agreed);
  if (additions.length > 0) throw blocked(cluster, `it still holds ${listed(additions)}`);
  return parts;
}

/** CloudFormation would delete the routes that others still use, and fail on their subnet only many minutes later. */
export function requireUnused(cluster: Cluster, users: readonly NetworkInterface[]): void {
  if (users.length > 0) throw blocked(cluster, `it is still used by ${listed(describeUsers(users))}`);
}

function blocked({ name }: Cluster, cause: string): MusterError {
  return new MusterError(
    'conflict',
    `The network of ${name} cannot be deleted, as ${cause}. Remove those, then try again.`,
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

  const blockers = (
    await Promise.all([findNetworkUsers(session, cluster).then(describeUsers), findAdditions(session, cluster)])
  ).flat();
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
