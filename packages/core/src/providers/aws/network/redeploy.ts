import { createHash } from 'node:crypto';
import { GetTemplateCommand } from '@aws-sdk/client-cloudformation';
import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { packRecoveryMetadata } from '../../../cloud/recovery-metadata.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { diagnose, StackEventReader } from '../cloudformation/events.ts';
import { updateStack } from '../cloudformation/lifecycle.ts';
import type { CfnStack } from '../cloudformation/lookup.ts';
import { stableStatus, waitForStack } from '../cloudformation/wait.ts';
import type { AwsSession } from '../session.ts';
import { requireAgreeingSubnets } from './deployed-subnets.ts';
import { type DeployedTemplate, parseDeployed } from './deployed-template.ts';
import { withRecoveryMetadata } from './recovery-metadata.ts';
import { natDeletedOutput, networkTemplate, securityGroupOutput } from './template.ts';
import { parametersOf, writerParameters } from './writer-parameters.ts';

/** Updates a network's stack to what `edit` makes of its template. By default, that is all that the cluster needs. */
export async function redeploy(
  session: AwsSession,
  { cluster, stack }: { cluster: Cluster; stack: CfnStack },
  watch: NetworkWatch,
  edit: (deployed: DeployedTemplate, cluster: Cluster) => object = updatedTemplate,
): Promise<void> {
  const { id: StackName } = stack;
  if (!stableStatus.test(stack.status))
    await waitForStack(session, { stackId: StackName, reader: new StackEventReader(session, StackName) }, watch);
  const { TemplateBody: body = '' } = await session.cloudFormation.send(new GetTemplateCommand({ StackName }));
  const { Metadata: _, ...deployed } = parseDeployed(body, stack.name);
  const TemplateBody = withRecoveryMetadata(edit(deployed, cluster), cluster);
  const Parameters = parametersOf({}, { keepsOthers: deployed.Parameters?.[writerParameters.writer] !== undefined });
  const ending = await updateStack(
    session,
    { StackName, TemplateBody, ...(Parameters.length > 0 && { Parameters }) },
    watch,
  );
  if (!ending || ending.status === 'UPDATE_COMPLETE') return;
  const { kind, advice } = diagnose(ending.cause) ?? { kind: 'invalid', advice: 'Fix that, then try again.' };
  throw new MusterError(
    kind,
    `The network of ${cluster.name} could not be updated (${ending.status}). ${ending.cause}. ${advice}`,
  );
}

/**
 * The deployed resources stay unchanged, except for the SSH rules, so that CloudFormation has nothing to replace or delete.
 * A cluster that was adopted under a new name would otherwise get a new security group, for its description.
 */
function updatedTemplate(deployed: DeployedTemplate, cluster: Cluster): object {
  requireAgreeingSubnets(deployed, cluster);
  const { Resources, Outputs } = networkTemplate(cluster);
  const group = deployed.Resources[securityGroupOutput];
  const { SecurityGroupIngress } = Resources[securityGroupOutput]?.Properties ?? {};
  // A change to a template's own metadata is no update to CloudFormation. One to a resource's is, and disturbs nothing.
  const Metadata = {
    ...group.Metadata,
    Blueprint: createHash('sha256')
      .update(JSON.stringify(packRecoveryMetadata(cluster)))
      .digest('hex'),
  };
  const { [natDeletedOutput]: _, ...deployedOutputs } = deployed.Outputs;
  return {
    ...deployed,
    Resources: {
      ...Resources,
      ...deployed.Resources,
      [securityGroupOutput]: { ...group, Metadata, Properties: { ...group.Properties, SecurityGroupIngress } },
    },
    Outputs: { ...Outputs, ...deployedOutputs },
  };
}
