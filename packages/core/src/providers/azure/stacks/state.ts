import type { DeploymentExtended } from '@azure/arm-resourcesdeployments/models';
import * as z from 'zod';
import type { StackRef } from '../../../cloud/stacks.ts';
import { followDeployment, readDeployment, startDeployment, type DeploymentRef } from '../deployments.ts';
import { ArmError } from '../errors.ts';
import type { AzureSession } from '../session.ts';
import { deploymentOf } from './ownership.ts';

const stackStateSchema = z.object({
  /** The ids, in lower case, of what the stack has deployed and not deleted. */
  made: z.array(z.string()).default([]),
  /** The disks that its VMs made for themselves, each with its VM. */
  disks: z.record(z.string(), z.string()).default({}),
  /** The correlation id of the latest deployment that this takes into account. */
  covers: z.string().optional(),
  /** The last good outputs. ARM has none while a deployment runs, or once it has failed. */
  outputs: z.record(z.string(), z.string()).default({}),
  /** Null if the deployment has no secrets. Otherwise the outputs that may hold one, in lower case. */
  hidden: z.array(z.string()).nullable().default(null),
  /** Why the deployment and its resources failed, by name, with secrets blanked. */
  reasons: z.record(z.string(), z.string()).default({}),
});

/**
 * What ARM forgets when a deployment is repeated. It is kept in the stack's group, as the parameter of a second
 * deployment that has no resources, so that it outlives a crash and a lost store.
 */
export type StackState = z.infer<typeof stackStateSchema>;

/** No stack has a dot in its name. */
function stateDeploymentOf(stack: StackRef): DeploymentRef {
  return { group: deploymentOf(stack).group, name: 'muster.ledger' };
}

const parametersSchema = z.object({ ledger: z.object({ value: z.string() }) });

export interface History {
  deployment: DeploymentExtended | undefined;
  saved: StackState;
}

export async function readHistory(session: AzureSession, stack: StackRef): Promise<History> {
  // In this order, since the stored state takes over a deployment's resources before the next one starts.
  const deployment = await readDeployment(session, deploymentOf(stack));
  const kept = await readDeployment(session, stateDeploymentOf(stack));
  const text = parametersSchema.safeParse(kept?.properties?.parameters).data?.ledger.value;
  return { deployment, saved: stackStateSchema.parse(JSON.parse(text ?? '{}')) };
}

const template = {
  $schema: 'https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#',
  contentVersion: '1.0.0.0',
  parameters: { ledger: { type: 'string' } },
  resources: [],
};

/** A deployment's parameters can be read as soon as it is accepted, so only the next write has to wait for it. */
export async function writeStackState(
  session: AzureSession,
  stack: StackRef,
  saved: StackState,
  signal: AbortSignal,
): Promise<void> {
  const ref = stateDeploymentOf(stack);
  const parameters = { ledger: { value: JSON.stringify(saved) } };
  for (let attempt = 1; ; attempt++) {
    try {
      return await startDeployment(session, ref, { properties: { mode: 'Incremental', template, parameters } });
    } catch (error) {
      if (!isStillActive(error) || attempt === 3) throw error;
      await followDeployment(session, ref, { signal, report: () => undefined });
    }
  }
}

export function isStillActive(error: unknown): boolean {
  return error instanceof ArmError && error.code === 'DeploymentActive';
}
