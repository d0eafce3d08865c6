import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { DeployRequest, StackRef } from '../../../cloud/stacks.ts';
import { firstCause, type Redactor, StackEventReader } from '../cloudformation/events.ts';
import { createStack, deleteStack, updateStack } from '../cloudformation/lifecycle.ts';
import { type CfnStack, isValidationError } from '../cloudformation/lookup.ts';
import { stableStatus, type StackResult, waitForStack } from '../cloudformation/wait.ts';
import type { AwsSession } from '../session.ts';
import { failedToCreate, isStuck, notDeleted, notDeployed } from './failures.ts';
import { cloudName, findOwn, requireFreeName, stackTags } from './ownership.ts';
import { redactedEvents, redactionFor } from './redaction.ts';
import { validate, type Submission } from './submission.ts';

/** Work on one stack, with its progress reporter and abort signal. */
export interface StackJob {
  session: AwsSession;
  ref: StackRef;
  watch: NetworkWatch;
}

export async function deploy(job: StackJob, request: DeployRequest, redact: Redactor): Promise<void> {
  const { session, ref, watch } = job;
  watch.signal.throwIfAborted();
  const submission = await validate(session, request);
  let stack = await findOwn(session, ref);
  if (stack && !stableStatus.test(stack.status)) {
    const reader = new StackEventReader(session, stack.id, redact);
    const ending = await waitForStack(session, { stackId: stack.id, reader }, watch);
    // An attempt that had already failed is only waited out. One that succeeds may have had another template.
    if (!/ROLLBACK|DELETE/.test(stack.status)) requireSuccess(ref, ending);
    stack = await findOwn(session, ref);
  }
  if (stack && isStuck(stack)) {
    const events = await redactedEvents(session, stack);
    throw notDeployed(ref, { status: stack.status, cause: firstCause(events) ?? 'AWS gives no reason' });
  }
  if (stack && !failedToCreate(stack)) return update(job, stack, submission, redact);
  if (stack) await remove(job, stack);
  await create(job, submission, redact);
}

export async function destroy(job: StackJob): Promise<void> {
  job.watch.signal.throwIfAborted();
  const stack = await findOwn(job.session, job.ref);
  if (stack) await remove(job, stack);
}

function requireSuccess(ref: StackRef, ending: StackResult): void {
  if (!/^(CREATE|UPDATE|IMPORT)_COMPLETE$/.test(ending.status)) throw notDeployed(ref, ending);
}

async function create({ session, ref, watch }: StackJob, { input }: Submission, redact: Redactor): Promise<void> {
  await requireFreeName(session, ref);
  watch.signal.throwIfAborted();
  const request = { ...input, StackName: cloudName(ref), Tags: stackTags(ref) };
  const stackId = await createStack(session, request, () => findOwn(session, ref));
  const reader = new StackEventReader(session, stackId, redact);
  requireSuccess(ref, await waitForStack(session, { stackId, reader }, watch));
}

async function update(
  { session, ref, watch }: StackJob,
  stack: CfnStack,
  { input }: Submission,
  redact: Redactor,
): Promise<void> {
  const ending = await updateStack(session, { ...input, StackName: stack.id }, watch, redact);
  if (ending) requireSuccess(ref, ending);
}

async function remove({ session, ref, watch }: StackJob, stack: CfnStack): Promise<void> {
  const { redact } = await redactionFor(session, stack);
  const ending = await deleteStack(session, stack, watch, redact).catch((error: unknown) => {
    if (!isValidationError(error, /TerminationProtection/i)) throw error;
    throw new MusterError(
      'conflict',
      `${ref.name} has termination protection, so nothing was deleted. Turn it off with ` +
        `\`aws cloudformation update-termination-protection --no-enable-termination-protection --stack-name ${stack.name}\`, then try again.`,
    );
  });
  if (ending.status !== 'DELETE_COMPLETE') throw notDeleted(ref, ending);
}
