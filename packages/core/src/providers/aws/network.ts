import { MusterError } from '../../base/errors.ts';
import type { NetworkWatch } from '../../cloud/contract.ts';
import type { Cluster } from '../../model/cluster.ts';
import { findAdditions, findOccupants } from './blockers.ts';
import { deleteKeyPair, uploadKeyPairs } from './key-pair.ts';
import { findStack, stackName, stateOf } from './network-stack.ts';
import { deleteRemains } from './remains.ts';
import type { Session } from './session.ts';
import { diagnose, StackEventReader } from './stack-events.ts';
import { createStack, deleteStack } from './stack-life.ts';
import type { Stack } from './stack-lookup.ts';
import { stackTemplate } from './stack-template.ts';
import { waitForStack } from './stack-wait.ts';
import { clusterTags, toTagList } from './tags.ts';

export async function prepare(session: Session, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  watch.signal.throwIfAborted();
  // The key goes first, so that one that EC2 refuses costs nothing.
  const [stack] = await Promise.all([findStack(session, cluster), uploadKeyPairs(session, cluster)]);
  const state = stack && stateOf(stack);
  if (state === 'ready') return;
  if (stack && state !== 'creating') {
    await requireVacant(session, cluster);
    await deleteNetwork(session, cluster, stack, watch);
  }
  watch.signal.throwIfAborted();
  const stackId = stack && state === 'creating' ? stack.id : await createNetwork(session, cluster);
  const { status, cause } = await waitForStack(
    session,
    { stackId, reader: new StackEventReader(session, stackId) },
    watch,
  );
  if (status === 'CREATE_COMPLETE') return;
  const { kind, advice } = diagnose(cause) ?? { kind: 'invalid', advice: 'Mend that, then try again.' };
  throw new MusterError(kind, `The network of ${cluster.name} could not be made (${status}). ${cause}. ${advice}`);
}

export async function tearDown(session: Session, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  watch.signal.throwIfAborted();
  const [stack] = await Promise.all([findStack(session, cluster), requireVacant(session, cluster)]);
  if (stack) await deleteNetwork(session, cluster, stack, watch);
  await Promise.all([deleteRemains(session, cluster, watch.signal), deleteKeyPair(session, cluster)]);
}

function createNetwork(session: Session, cluster: Cluster): Promise<string> {
  const request = {
    StackName: stackName(cluster),
    TemplateBody: stackTemplate(cluster),
    Tags: toTagList(clusterTags(cluster)),
  };
  return createStack(session, request, () => findStack(session, cluster));
}

/** CloudFormation would cut the occupants' routes first, and only fail on their subnet many minutes later. */
async function requireVacant(session: Session, cluster: Cluster): Promise<void> {
  const occupants = await findOccupants(session, cluster);
  if (occupants.length === 0) return;
  throw new MusterError(
    'conflict',
    `The network of ${cluster.name} cannot be deleted, as it is still used by ${listed(occupants)}. Remove those, then try again.`,
  );
}

async function deleteNetwork(session: Session, cluster: Cluster, stack: Stack, watch: NetworkWatch): Promise<void> {
  const { status, cause } = await deleteStack(session, stack, watch);
  if (status === 'DELETE_COMPLETE') return;

  const blockers = (await Promise.all([findOccupants(session, cluster), findAdditions(session, cluster)])).flat();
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

function listed(things: string[]): string {
  return things.slice(0, 10).join(', ') + (things.length > 10 ? ` and ${things.length - 10} more` : '');
}
