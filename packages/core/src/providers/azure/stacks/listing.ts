import type { DeploymentExtended } from '@azure/arm-resourcesdeployments/models';
import * as z from 'zod';
import type { Deployment, StackEvent } from '../../../model/inventory.ts';
import { eventOfDeployment, operationEvents, phaseOf } from '../deployments.ts';
import { groupId, keyOf } from '../ids.ts';
import type { AzureSession } from '../session.ts';
import { groupEvent } from './destroy.ts';
import { deploymentOf, type StackGroup } from './ownership.ts';
import { type History, readHistory, type StackState } from './state.ts';

const outputsSchema = z.record(z.string(), z.object({ type: z.string().default(''), value: z.unknown().optional() }));

export function outputsIn(deployment: DeploymentExtended, hidden: readonly string[] = []): Record<string, string> {
  const outputs = Object.entries(outputsSchema.safeParse(deployment.properties?.outputs).data ?? {});
  return Object.fromEntries(
    outputs
      .filter(
        ([name, { type, value }]) => value !== undefined && !/^secure/i.test(type) && !hidden.includes(keyOf(name)),
      )
      .map(([name, { value }]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

export function lastOutputs({ deployment, saved }: History): Record<string, string> {
  const succeeded = deployment && phaseOf(deployment.properties?.provisioningState) === 'done';
  return succeeded ? outputsIn(deployment, saved.hidden ?? []) : saved.outputs;
}

const withheld = 'The reason may quote a secret, so it is not shown. The Azure portal has it, under Deployments';

/** The secrets are not available here, so a stack that has any shows only the reasons that were blanked when it had. */
function redacted(event: StackEvent, { hidden, reasons }: StackState): StackEvent {
  return hidden && event.reason ? { ...event, reason: reasons[event.resource] ?? withheld } : event;
}

const states = { working: 'creating', done: 'ready', failed: 'failed' } as const;

export async function statusOf(session: AzureSession, { stack, deleting }: StackGroup): Promise<Deployment> {
  const ref = deploymentOf(stack);
  const history = await readHistory(session, stack);
  const { deployment, saved } = history;
  const known = {
    id: groupId(session.settings.subscription, ref.group),
    clusterId: stack.id,
    clusterName: stack.name,
    outputs: lastOutputs(history),
  };
  if (deleting) return { ...known, state: 'deleting', status: 'Deleting', reason: null };
  if (!deployment) {
    const reason = saved.reasons[stack.name] ?? null;
    return { ...known, state: reason ? 'failed' : 'creating', status: 'NotDeployed', reason };
  }
  const { phase, status, reason } = redacted(eventOfDeployment(session, ref, deployment), saved);
  return { ...known, state: states[phase], status, reason };
}

export async function eventsOf(session: AzureSession, { stack, deleting }: StackGroup): Promise<StackEvent[]> {
  if (deleting) return [groupEvent(session, stack, 'Deleting')];
  const ref = deploymentOf(stack);
  const { deployment, saved } = await readHistory(session, stack);
  if (!deployment) return [];
  const events = [...(await operationEvents(session, ref)), eventOfDeployment(session, ref, deployment)];
  return events.map((event) => redacted(event, saved)).toSorted((a, b) => a.at - b.at);
}
