import { CreateStackCommand, DeleteStackCommand } from '@aws-sdk/client-cloudformation';
import type { Cluster } from '../../model/cluster.ts';
import { MusterError, type CloudErrorKind } from '../../model/errors.ts';
import type { NetworkWatch } from '../contract.ts';
import { findAdditions, findOccupants } from './blockers.ts';
import { awsCodeOf, ruleFor } from './errors.ts';
import { deleteKeyPair, uploadKeyPair } from './key-pair.ts';
import { deleteRemains } from './remains.ts';
import type { Session } from './session.ts';
import { StackEventReader } from './stack-events.ts';
import { stackTemplate } from './stack-template.ts';
import { waitForStack } from './stack-wait.ts';
import { describeStack, findStack, stackName, stateOf, type Stack } from './stacks.ts';
import { clusterTags, toTagList } from './tags.ts';

const atRest = /_(COMPLETE|FAILED)$/;

export async function prepare(session: Session, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  watch.signal.throwIfAborted();
  // The key goes first, so that one that EC2 refuses costs nothing.
  const [stack] = await Promise.all([findStack(session, cluster), uploadKeyPair(session, cluster)]);
  const state = stack && stateOf(stack);
  if (state === 'ready') return;
  if (stack && state !== 'creating') {
    await requireVacant(session, cluster);
    await deleteStack(session, cluster, stack, watch);
  }
  watch.signal.throwIfAborted();
  const stackId = stack && state === 'creating' ? stack.id : await createStack(session, cluster);
  const { status, cause } = await waitForStack(
    session,
    { stackId, reader: new StackEventReader(session, stackId), until: atRest },
    watch,
  );
  if (status === 'CREATE_COMPLETE') return;
  const { kind, advice } = diagnose(cause) ?? { kind: 'invalid', advice: 'Mend that, then try again.' };
  throw new MusterError(kind, `The network of ${cluster.name} could not be made (${status}). ${cause}. ${advice}`);
}

export async function tearDown(session: Session, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  watch.signal.throwIfAborted();
  const [stack] = await Promise.all([findStack(session, cluster), requireVacant(session, cluster)]);
  if (stack) await deleteStack(session, cluster, stack, watch);
  await Promise.all([deleteRemains(session, cluster, watch.signal), deleteKeyPair(session, cluster)]);
}

async function createStack(session: Session, cluster: Cluster): Promise<string> {
  const request = {
    StackName: stackName(cluster),
    TemplateBody: stackTemplate(cluster),
    Tags: toTagList(clusterTags(cluster)),
  };
  try {
    const { StackId } = await session.cloudFormation.send(new CreateStackCommand(request));
    if (StackId === undefined) throw new Error('the reply names no stack');
    return StackId;
  } catch (error) {
    // This is how the SDK's retry ends when the first reply was lost.
    const made = awsCodeOf(error) === 'AlreadyExistsException' ? await findStack(session, cluster) : undefined;
    if (!made) throw error;
    return made.id;
  }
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

async function deleteStack(session: Session, cluster: Cluster, stack: Stack, watch: NetworkWatch): Promise<void> {
  const wait = { stackId: stack.id, reader: new StackEventReader(session, stack.id) };
  if (stack.status !== 'DELETE_IN_PROGRESS') {
    // A creation can be cut short by a deletion, but a rollback or an update has to end first.
    if (stack.status === 'CREATE_IN_PROGRESS' || atRest.test(stack.status)) await wait.reader.read(watch.signal);
    else await waitForStack(session, { ...wait, until: atRest }, { ...watch, report: () => undefined });
    watch.signal.throwIfAborted();
    try {
      await session.cloudFormation.send(new DeleteStackCommand({ StackName: stack.id }));
    } catch (error) {
      const now = await describeStack(session, stack.id);
      if (now && !/^DELETE_(IN_PROGRESS|COMPLETE)$/.test(now.status)) throw error;
    }
  }
  const { status, cause } = await waitForStack(session, { ...wait, until: /^DELETE_(COMPLETE|FAILED)$/ }, watch);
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

/** An event's reason is free text, which carries EC2's code at some times and only its wording at others. */
function diagnose(cause: string): { kind: CloudErrorKind; advice: string } | undefined {
  if (/not authorized/i.test(cause)) return ruleFor('AccessDenied');
  if (/maximum number of/i.test(cause)) return ruleFor('LimitExceeded');
  return ruleFor(/\b(\w*LimitExceeded|UnauthorizedOperation|AccessDenied|Throttling)\b/.exec(cause)?.[0] ?? '');
}

function listed(things: string[]): string {
  return things.slice(0, 10).join(', ') + (things.length > 10 ? ` and ${things.length - 10} more` : '');
}
