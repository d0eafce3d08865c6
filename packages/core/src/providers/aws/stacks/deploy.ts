import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { DeployRequest, StackRef } from '../../../cloud/stacks.ts';
import { firstCause, StackEventReader, type Censor } from '../cloudformation/events.ts';
import { createStack, deleteStack, updateStack } from '../cloudformation/lifecycle.ts';
import { isComplaint, type Stack } from '../cloudformation/lookup.ts';
import { atRest, waitForStack, type Ending } from '../cloudformation/wait.ts';
import type { Session } from '../session.ts';
import { isStillborn, isStuck, notDeleted, notDeployed } from './failures.ts';
import { cloudName, findOwn, requireFreeName, stackTags } from './ownership.ts';
import { discreetEvents, discretionFor } from './redaction.ts';
import { validate, type Submission } from './submission.ts';

/** Work on one stack, with someone watching. */
export interface Job {
  session: Session;
  ref: StackRef;
  watch: NetworkWatch;
}

export async function deploy(job: Job, request: DeployRequest, censor: Censor): Promise<void> {
  const { session, ref, watch } = job;
  watch.signal.throwIfAborted();
  const submission = await validate(session, request);
  let stack = await findOwn(session, ref);
  if (stack && !atRest.test(stack.status)) {
    const reader = new StackEventReader(session, stack.id, censor);
    const ending = await waitForStack(session, { stackId: stack.id, reader }, watch);
    // An attempt that had already failed is only waited out. One that succeeds may have had another template.
    if (!/ROLLBACK|DELETE/.test(stack.status)) requireSuccess(ref, ending);
    stack = await findOwn(session, ref);
  }
  if (stack && isStuck(stack)) {
    const events = await discreetEvents(session, stack);
    throw notDeployed(ref, { status: stack.status, cause: firstCause(events) ?? 'AWS gives no reason' });
  }
  if (stack && !isStillborn(stack)) return update(job, stack, submission, censor);
  if (stack) await remove(job, stack);
  await create(job, submission, censor);
}

export async function destroy(job: Job): Promise<void> {
  job.watch.signal.throwIfAborted();
  const stack = await findOwn(job.session, job.ref);
  if (stack) await remove(job, stack);
}

function requireSuccess(ref: StackRef, ending: Ending): void {
  if (!/^(CREATE|UPDATE|IMPORT)_COMPLETE$/.test(ending.status)) throw notDeployed(ref, ending);
}

async function create({ session, ref, watch }: Job, { input }: Submission, censor: Censor): Promise<void> {
  await requireFreeName(session, ref);
  watch.signal.throwIfAborted();
  const request = { ...input, StackName: cloudName(ref), Tags: stackTags(ref) };
  const stackId = await createStack(session, request, () => findOwn(session, ref));
  const reader = new StackEventReader(session, stackId, censor);
  requireSuccess(ref, await waitForStack(session, { stackId, reader }, watch));
}

async function update(
  { session, ref, watch }: Job,
  stack: Stack,
  { input }: Submission,
  censor: Censor,
): Promise<void> {
  const ending = await updateStack(session, { ...input, StackName: stack.id }, watch, censor);
  if (ending) requireSuccess(ref, ending);
}

async function remove({ session, ref, watch }: Job, stack: Stack): Promise<void> {
  const { censor } = await discretionFor(session, stack);
  const ending = await deleteStack(session, stack, watch, censor).catch((error: unknown) => {
    if (!isComplaint(error, /TerminationProtection/i)) throw error;
    throw new MusterError(
      'conflict',
      `${ref.name} has termination protection, so nothing was deleted. Turn it off with ` +
        `\`aws cloudformation update-termination-protection --no-enable-termination-protection --stack-name ${stack.name}\`, then try again.`,
    );
  });
  if (ending.status !== 'DELETE_COMPLETE') throw notDeleted(ref, ending);
}
