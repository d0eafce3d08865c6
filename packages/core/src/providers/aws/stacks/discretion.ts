import { GetTemplateCommand } from '@aws-sdk/client-cloudformation';
import type { Session } from '../session.ts';
import type { Censor } from '../stack-events.ts';
import type { Stack } from '../stack-lookup.ts';
import { readTemplate, type StackTemplate } from './dialect.ts';

/** How to keep a stack's secrets when their values are not at hand. CloudFormation masks them in neither place. */
export interface Discretion {
  hidesOutput: (name: string) => boolean;
  censor: Censor;
}

const withheld =
  'The reason is withheld here, as it may quote a secret parameter. The log of the deployment has it, as does the AWS console.';

export const isMasked = (value: string): boolean => /^\*{4,}$/.test(value);

export async function deployedTemplate(session: Session, stack: Stack): Promise<StackTemplate | undefined> {
  const command = new GetTemplateCommand({ StackName: stack.id, TemplateStage: 'Original' });
  const { TemplateBody = '' } = await session.cloudFormation.send(command);
  try {
    return readTemplate(TemplateBody);
  } catch {
    // Someone else may have updated the stack with a template that only CloudFormation can read.
    return undefined;
  }
}

export async function discretionFor(session: Session, stack: Stack): Promise<Discretion> {
  const secrets = Object.keys(stack.parameters).filter((name) => isMasked(stack.parameters[name] ?? ''));
  if (secrets.length === 0) return { hidesOutput: () => false, censor: (reason) => reason };
  const template = await deployedTemplate(session, stack);
  const usesSecret = (part: unknown): boolean => {
    const text = JSON.stringify(part ?? null);
    return secrets.some((name) => text.includes(`{"Ref":"${name}"}`) || text.includes(`\${${name}}`));
  };
  return {
    hidesOutput: (name) => !template || usesSecret(template.Outputs[name]),
    censor(reason, { resource, phase }) {
      const [outermost = ''] = resource.split('/');
      const mayQuote = !template || usesSecret(template.Resources[outermost]);
      return mayQuote && phase === 'failed' && !/^Resource \w+ cancelled$/.test(reason) ? withheld : reason;
    },
  };
}
