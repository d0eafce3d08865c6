import { GetTemplateCommand } from '@aws-sdk/client-cloudformation';
import { isSecretPlace } from '../../../cloud/stack-secret-keys.ts';
import { stringsOf } from '../../../cloud/stack-template-data.ts';
import type { StackEvent } from '../../../model/inventory.ts';
import { isSecretKey } from '../../../model/secrets.ts';
import { StackEventReader, stackType, type Censor } from '../cloudformation/events.ts';
import type { Stack } from '../cloudformation/lookup.ts';
import type { Session } from '../session.ts';
import { readTemplate, type StackTemplate } from './dialect.ts';

/** How to keep a stack's secrets when their values are not at hand. CloudFormation masks them in neither place. */
export interface Discretion {
  hidesOutput: (name: string) => boolean;
  censor: Censor;
}

const withheld =
  'The reason is withheld here, as it may quote a secret. The log of the deployment has it, as does the AWS console.';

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

export function discretionFor(session: Session, stack: Stack): Promise<Discretion> {
  return deployedTemplate(session, stack).then((template) => judge(stack, template));
}

export async function discreetEvents(session: Session, stack: Stack): Promise<StackEvent[]> {
  const { censor } = await discretionFor(session, stack);
  return new StackEventReader(session, stack.id, censor).read();
}

/** Reads the template only if there is a parameter to keep out of the outputs. */
export async function openOutputs(session: Session, stack: Stack): Promise<Record<string, string>> {
  const mayLeak = secretsOf(stack).length > 0 && Object.keys(stack.outputs).length > 0;
  const hides = mayLeak ? (await discretionFor(session, stack)).hidesOutput : () => false;
  return Object.fromEntries(Object.entries(stack.outputs).filter(([name]) => !isSecretKey(name) && !hides(name)));
}

function secretsOf({ parameters }: Stack): string[] {
  return Object.entries(parameters).flatMap(([name, value]) => (isMasked(value) || isSecretKey(name) ? name : []));
}

function judge(stack: Stack, template: StackTemplate | undefined): Discretion {
  const secrets = secretsOf(stack);
  // A placeholder's value is part of the template by now, and only its place says that it is a secret.
  const usesSecret = (part: unknown): boolean =>
    [...stringsOf(part)].some(
      ({ text, path }) =>
        isSecretPlace(path, []) ||
        secrets.some((name) => (path.at(-1) === 'Ref' && text === name) || text.includes(`\${${name}}`)),
    );
  // An update that is undone takes its template with it, so there is no telling which resources used a secret.
  const allMayQuote = secrets.length > 0 && stack.status.startsWith('UPDATE_ROLLBACK');
  return {
    hidesOutput: (name) => !template || usesSecret(template.Outputs[name]),
    censor(reason, { resource, type, phase }) {
      const [outermost = ''] = resource.split('/');
      const mayQuote = !template || (allMayQuote && type !== stackType) || usesSecret(template.Resources[outermost]);
      return mayQuote && phase === 'failed' && !/^Resource \w+ cancelled$/.test(reason) ? withheld : reason;
    },
  };
}
