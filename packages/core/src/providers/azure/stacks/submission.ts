import { scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import type { DeploymentExtended, DeploymentProperties } from '@azure/arm-resourcesdeployments/models';
import type { DeployRequest, StackRef } from '../../../cloud/stacks.ts';
import { tagOf } from '../tags.ts';
import { armDialect } from './dialect.ts';
import { typedParameters } from './template.ts';

const digestKey = 'muster:digest';

/** A request as ARM takes it. */
export interface Submission {
  properties: DeploymentProperties;
  tags: Record<string, string>;
}

export async function submissionOf(stack: StackRef, request: DeployRequest): Promise<Submission> {
  const template = armDialect.parse(request.body);
  const parameters = typedParameters(template, request.parameters);
  // ARM never gives a secure parameter back, so only a digest can tell that one changed. A slow one is hard to guess from.
  const digest = await promisify<string, string, number, Buffer>(scrypt)(
    JSON.stringify([template, parameters]),
    stack.id,
    16,
  );
  // Complete mode would delete whatever else is in the group, whoever made it.
  return { properties: { mode: 'Incremental', template, parameters }, tags: { [digestKey]: digest.toString('hex') } };
}

export function isMadeFrom(deployment: DeploymentExtended | undefined, { tags }: Submission): boolean {
  return deployment !== undefined && tagOf(deployment, digestKey) === tags[digestKey];
}
