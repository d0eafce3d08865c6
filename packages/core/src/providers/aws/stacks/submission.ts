import { ValidateTemplateCommand, type Capability, type Parameter } from '@aws-sdk/client-cloudformation';
import * as z from 'zod';
import { printable } from '../../../base/wording.ts';
import type { DeployRequest } from '../../../cloud/stacks.ts';
import { stackType } from '../cloudformation/events.ts';
import type { AwsSession } from '../session.ts';
import { fittedBody } from './body.ts';
import { readTemplate, type StackTemplate } from './dialect.ts';

/** A template that CloudFormation has found valid. */
export interface Submission {
  template: StackTemplate;
  /** What a creation, an update and a change set all take. */
  input: { TemplateBody: string; Parameters: Parameter[]; Capabilities: Capability[] };
  notes: string[];
}

const resourceSchema = z.object({ Type: z.string(), Condition: z.string().optional() });

export function resourcesOf({ Resources }: StackTemplate): { resource: string; type: string; optional: boolean }[] {
  return Object.entries(Resources).map(([name, entry]) => {
    const { Type = 'macro', Condition } = resourceSchema.safeParse(entry).data ?? {};
    return { resource: printable(name), type: printable(Type), optional: Condition !== undefined };
  });
}

export async function validate(session: AwsSession, { body, parameters, secrets }: DeployRequest): Promise<Submission> {
  const TemplateBody = fittedBody(body);
  const template = readTemplate(TemplateBody);
  const found = await session.cloudFormation.send(new ValidateTemplateCommand({ TemplateBody }));
  const capabilities = new Set(found.Capabilities);
  const notes: string[] = [];
  const expands = capabilities.has('CAPABILITY_AUTO_EXPAND') || Boolean(found.DeclaredTransforms?.length);
  if (expands || resourcesOf(template).some(({ type }) => type === stackType)) {
    capabilities.add('CAPABILITY_IAM').add('CAPABILITY_NAMED_IAM').add('CAPABILITY_AUTO_EXPAND');
    notes.push(
      `The template has macros or nested stacks, which may create resources that are not listed here, including IAM resources. It is deployed with ${[...capabilities].toSorted().join(', ')}.`,
    );
  } else if (capabilities.size > 0) {
    const types = /\[(.+)\]/.exec(found.CapabilitiesReason ?? '')?.[1] ?? 'IAM resources';
    notes.push(
      `The template can change permissions in the account (${printable(types)}). It is deployed with ${[...capabilities].join(', ')}.`,
    );
  }
  if (secrets.some((secret) => body.includes(secret) && !Object.values(parameters).includes(secret))) {
    notes.push(
      'A secret fills a placeholder, so it becomes part of the template that CloudFormation keeps and shows. A parameter with NoEcho is not kept there.',
    );
  }
  const Parameters = Object.entries(parameters).map(([ParameterKey, ParameterValue]) => ({
    ParameterKey,
    ParameterValue,
  }));
  return { template, input: { TemplateBody, Parameters, Capabilities: [...capabilities] }, notes };
}
