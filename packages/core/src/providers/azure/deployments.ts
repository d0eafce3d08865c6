import { list as listOperations } from '@azure/arm-resourcesdeployments/api/deploymentOperations';
import { createOrUpdate, get } from '@azure/arm-resourcesdeployments/api/deployments';
import type { Deployment, DeploymentExtended, DeploymentOperation } from '@azure/arm-resourcesdeployments/models';
import { MusterError } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import type { NetworkWatch } from '../../cloud/contract.ts';
import type { StackEvent } from '../../model/inventory.ts';
import { ArmError, describeArmError, innermost, unlessMissing } from './errors.ts';
import { pollBackOff, submit } from './operations.ts';
import { collectInGroup } from './pages.ts';
import type { AzureSession } from './session.ts';

export interface DeploymentRef {
  group: string;
  name: string;
}

const deploymentType = 'Microsoft.Resources/deployments';

export function readDeployment(
  { arm }: AzureSession,
  { group, name }: DeploymentRef,
): Promise<DeploymentExtended | undefined> {
  return unlessMissing(get(arm, group, name));
}

export async function startDeployment(
  { arm }: AzureSession,
  ref: DeploymentRef,
  deployment: Deployment,
): Promise<void> {
  await submit((options) => createOrUpdate(arm, ref.group, ref.name, deployment, options));
}

/** Of a deployment or an operation. Azure has many words for work under way, and three for its end. */
export function phaseOf(provisioningState: string | undefined): StackEvent['phase'] {
  if (/^succeeded$/i.test(provisioningState ?? '')) return 'done';
  return /^(failed|canceled)$/i.test(provisioningState ?? '') ? 'failed' : 'working';
}

/** Why a deployment failed, by its innermost error. `explain` makes a sentence of it. */
export function failureOf({ properties }: DeploymentExtended): ArmError {
  const cancelled = { code: properties?.provisioningState ?? 'Failed', message: 'The deployment did not finish' };
  return new ArmError(properties?.error ?? cancelled, { requestId: properties?.correlationId });
}

/** Reports a deployment's operations as they change, and answers with it once it has ended, well or badly. */
export async function followDeployment(
  session: AzureSession,
  ref: DeploymentRef,
  { signal, report }: NetworkWatch,
): Promise<DeploymentExtended> {
  const reported = new Set<string>();
  let latest = 0;
  const emit = (event: StackEvent): void => {
    const key = JSON.stringify([event.type, event.resource, event.status]);
    if (reported.has(key)) return;
    reported.add(key);
    // An operation can show up later than one that ended after it.
    latest = Math.max(latest, event.at);
    report({ ...event, at: latest });
  };
  for (let polls = 0; ; polls++) {
    // Read first, so that the operations are complete if it has ended.
    const deployment = await readDeployment(session, ref);
    if (!deployment)
      throw new MusterError('conflict', `The deployment ${ref.name} in ${ref.group} was deleted as it ran. Try again.`);
    const own = eventOfDeployment(session, ref, deployment);
    const events = await operationEvents(session, ref);
    if (polls === 0) emit({ ...own, at: Math.min(own.at, events[0]?.at ?? own.at), ...running });
    events.forEach(emit);
    if (own.phase !== 'working') emit(own);
    signal.throwIfAborted();
    if (own.phase !== 'working') return deployment;
    await session.clock.sleep(pollBackOff(polls), signal);
  }
}

const running = { status: 'Running', phase: 'working', reason: null } as const;

/** The deployment's own state, as an event. */
export function eventOfDeployment(
  { clock }: AzureSession,
  { name }: DeploymentRef,
  deployment: DeploymentExtended,
): StackEvent {
  const { provisioningState = 'Unknown', timestamp } = deployment.properties ?? {};
  const phase = phaseOf(provisioningState);
  return {
    at: timestamp?.getTime() ?? clock.now(),
    resource: name,
    type: deploymentType,
    status: printable(provisioningState),
    phase,
    reason: phase === 'failed' ? describeArmError(failureOf(deployment)) : null,
  };
}

/** Where each of a deployment's resources stands, oldest first. Azure keeps only the latest state of each. */
export async function operationEvents(
  { arm, clock }: AzureSession,
  { group, name }: DeploymentRef,
): Promise<StackEvent[]> {
  const operations = await collectInGroup(listOperations(arm, group, name));
  return operations.flatMap((operation) => toEvent(operation, clock.now()) ?? []).toSorted((a, b) => a.at - b.at);
}

function toEvent({ properties }: DeploymentOperation, now: number): StackEvent | undefined {
  const { targetResource, provisioningState = 'Unknown', provisioningOperation, timestamp } = properties ?? {};
  const phase = phaseOf(provisioningState);
  // Working out outputs and `reference()` are operations too, but change nothing.
  if (!targetResource || (provisioningOperation === 'Read' && phase !== 'failed')) return undefined;
  const armError = phase === 'failed' ? innermost(properties?.statusMessage) : undefined;
  return {
    at: timestamp?.getTime() ?? now,
    resource: printable(targetResource.resourceName ?? ''),
    type: printable(targetResource.resourceType ?? ''),
    status: printable(provisioningState),
    phase,
    reason: armError ? describeArmError(armError) : null,
  };
}
