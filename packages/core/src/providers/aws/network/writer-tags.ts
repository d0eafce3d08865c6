import { GetTemplateCommand, type Parameter } from '@aws-sdk/client-cloudformation';
import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { noNetworkToTag } from '../../../cloud/writer-tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { WriterTags } from '../../../model/writer.ts';
import { updateStack } from '../cloudformation/lifecycle.ts';
import type { CfnStack } from '../cloudformation/lookup.ts';
import type { AwsSession } from '../session.ts';
import { parseDeployed } from './deployed-template.ts';
import { findStack } from './listing.ts';
import { securityGroupOutput } from './template.ts';
import { parametersOf, withWriterParameters, writerTagsOf } from './writer-parameters.ts';

export async function setWriterTags(
  session: AwsSession,
  cluster: Cluster,
  tags: WriterTags,
  watch: NetworkWatch,
): Promise<void> {
  const stack = await findStack(session, cluster);
  const present = stack && writerTagsOf(stack);
  if (!stack || !present) throw noNetworkToTag(cluster);
  // The template is not sent if it need not be, so that this cannot undo an update that is under way.
  const request =
    present.writer === undefined
      ? await withDeclarations(session, stack, tags)
      : { UsePreviousTemplate: true, Parameters: parametersOf(tags, { keepsOthers: true }) };
  const ending = await updateStack(session, { StackName: stack.id, ...request }, watch);
  if (ending && ending.status !== 'UPDATE_COMPLETE')
    throw new MusterError(
      'invalid',
      `The stack ${stack.name} could not be updated (${ending.status}). ${ending.cause}.`,
    );
}

/** For a stack whose template may lack the parameters. All else in it stays as it is. */
async function withDeclarations(
  { cloudFormation }: AwsSession,
  { id: StackName, name }: CfnStack,
  tags: WriterTags,
): Promise<{ TemplateBody: string; Parameters: Parameter[] }> {
  const { TemplateBody = '' } = await cloudFormation.send(new GetTemplateCommand({ StackName }));
  const template = withWriterParameters(parseDeployed(TemplateBody, name), securityGroupOutput);
  return { TemplateBody: JSON.stringify(template), Parameters: parametersOf(tags) };
}
