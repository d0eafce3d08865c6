import { CreateStackCommand, DeleteStackCommand, type CreateStackInput } from '@aws-sdk/client-cloudformation';
import type { NetworkWatch } from '../contract.ts';
import { awsCodeOf } from './errors.ts';
import type { Session } from './session.ts';
import { StackEventReader, type Censor } from './stack-events.ts';
import { describeStack, type Stack } from './stack-lookup.ts';
import { atRest, waitForStack, type Ending } from './stack-wait.ts';

/** Begins a stack, and returns its id. */
export async function createStack(
  session: Session,
  request: CreateStackInput,
  findOurs: () => Promise<Stack | undefined>,
): Promise<string> {
  try {
    const { StackId } = await session.cloudFormation.send(new CreateStackCommand(request));
    if (StackId === undefined) throw new Error('the reply names no stack');
    return StackId;
  } catch (error) {
    // This is how the SDK's retry ends when the first reply was lost.
    const made = awsCodeOf(error) === 'AlreadyExistsException' ? await findOurs() : undefined;
    if (!made) throw error;
    return made.id;
  }
}

/** Deletes a stack, and waits. One whose export is in use goes back to the status that it had. */
export async function deleteStack(
  session: Session,
  stack: Stack,
  watch: NetworkWatch,
  censor?: Censor,
): Promise<Ending> {
  const wait = { stackId: stack.id, reader: new StackEventReader(session, stack.id, censor) };
  if (stack.status !== 'DELETE_IN_PROGRESS') {
    // A creation can be cut short by a deletion, but a rollback or an update has to end first.
    if (!/^(CREATE|REVIEW)_IN_PROGRESS$/.test(stack.status) && !atRest.test(stack.status))
      await waitForStack(session, wait, { ...watch, report: () => undefined });
    await wait.reader.skip(watch.signal);
    watch.signal.throwIfAborted();
    try {
      await session.cloudFormation.send(new DeleteStackCommand({ StackName: stack.id }));
    } catch (error) {
      const now = await describeStack(session, stack.id);
      if (now && !/^DELETE_(IN_PROGRESS|COMPLETE)$/.test(now.status)) throw error;
    }
  }
  return waitForStack(session, { ...wait, justStirred: true }, watch);
}
