import type { ContextEntry, EvaluationResult } from '@aws-sdk/client-iam';
import { GetCallerIdentityCommand } from '@aws-sdk/client-sts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { AwsSession } from '../session.ts';
import { clusterTags } from '../tags.ts';
import { attemptsFor, isEc2Elsewhere, lacksService, timeLimit } from './side-services.ts';

/** `resource` is the last part of an ARN. It is taken to have the cluster's and the cloud's tags. */
export interface NeededAction {
  action: string;
  resource: string;
  context?: Record<string, string | string[]>;
}

/**
 * The actions that IAM's simulator denies. It knows no session policy and is not given every condition key, so a denial
 * is worth only a note. `subject` starts the note that says why it could not be asked.
 */
export async function askSimulator(
  session: AwsSession,
  { cluster, needs, subject }: { cluster: Cluster; needs: readonly NeededAction[]; subject: string },
  findings: Findings,
): Promise<string[]> {
  if (isEc2Elsewhere(session)) return [];
  const asking = deniedActions(session, cluster, needs).catch((error: unknown) => {
    if (lacksService(session, error)) return [];
    throw error;
  });
  const look = { subject, permission: 'iam:SimulatePrincipalPolicy and iam:GetRole' };
  return (await optionalLook(findings, look, session.attempt("ask IAM's simulator", asking))) ?? [];
}

async function deniedActions(session: AwsSession, cluster: Cluster, needs: readonly NeededAction[]): Promise<string[]> {
  const { region, tags } = session.settings;
  const [{ Arn: caller = '' }, { GetRoleCommand, IAMClient, SimulatePrincipalPolicyCommand }] = await Promise.all([
    session.sts.send(new GetCallerIdentityCommand({}), timeLimit()),
    import('./sdk.ts'),
  ]);
  const [, partition, account, RoleName] =
    /^arn:([^:]+):(?:iam|sts)::(\d+):(?:assumed-role\/([^/]+))?/.exec(caller) ?? [];
  // The simulator takes neither the root user nor a federated one.
  if (RoleName === undefined && !/:iam::\d+:user\//.test(caller)) return [];
  const iam = session.connect((config) => new IAMClient({ ...config, ...attemptsFor(session) }));
  // A session's ARN leaves out its role's path.
  const PolicySourceArn = RoleName ? (await iam.send(new GetRoleCommand({ RoleName }), timeLimit())).Role?.Arn : caller;

  const resourceTags = Object.entries({ ...tags, ...clusterTags(cluster) }).flatMap(([key, value]) =>
    ['aws', 'ec2'].map((prefix): [string, string] => [`${prefix}:ResourceTag/${key}`, value]),
  );
  const answers = needs.map(async ({ action, resource, context }) => {
    const command = new SimulatePrincipalPolicyCommand({
      PolicySourceArn,
      ActionNames: [action],
      ResourceArns: [`arn:${partition}:${action.split(':')[0]}:${region}:${account}:${resource}`],
      ContextEntries: entriesOf({ ...Object.fromEntries(resourceTags), 'aws:RequestedRegion': region, ...context }),
    });
    const { EvaluationResults = [] } = await iam.send(command, timeLimit());
    return EvaluationResults.some(isDenial) ? [action] : [];
  });
  return (await Promise.all(answers)).flat();
}

function entriesOf(context: Record<string, string | string[]>): ContextEntry[] {
  return Object.entries(context).map(([ContextKeyName, value]) => ({
    ContextKeyName,
    ContextKeyType: Array.isArray(value) ? 'stringList' : 'string',
    ContextKeyValues: [value].flat(),
  }));
}

/** The simulator wrongly denies under an organisation's policy that has conditions, and for a key that it was not given. */
function isDenial({ EvalDecision, OrganizationsDecisionDetail, MissingContextValues = [] }: EvaluationResult): boolean {
  const isByOrganisation = OrganizationsDecisionDetail?.AllowedByOrganizations === false;
  // Tags count as given, or Muster's own policy, which names those of stacks too, would always leave it open.
  const lacksKey = MissingContextValues.some((key) => !/:(Resource|Request)Tag\//i.test(key));
  return EvalDecision !== 'allowed' && !isByOrganisation && !lacksKey;
}
