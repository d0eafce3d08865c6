import {
  DescribeStacksCommand,
  GetTemplateCommand,
  paginateDescribeStacks,
  type Stack as DescribedStack,
} from '@aws-sdk/client-cloudformation';
import type { Blueprint } from '../../model/blueprint.ts';
import type { Cluster } from '../../model/cluster.ts';
import { messageOf } from '../../model/errors.ts';
import type { NetworkStack } from '../../model/inventory.ts';
import { blueprintIn } from './blueprint.ts';
import { awsCodeOf } from './errors.ts';
import { collect } from './pages.ts';
import type { Session } from './session.ts';
import { firstCause, StackEventReader } from './stack-events.ts';
import { tagKeys, tagOf } from './tags.ts';

export interface Stack {
  id: string;
  clusterId: string;
  clusterName: string | undefined;
  status: string;
  reason: string | null;
  outputs: Map<string | undefined, string | undefined>;
}

/** A stack's name may hold no underscore. The UUID makes a second `CreateStack` for one cluster fail. */
export function stackName(cluster: Cluster): string {
  return `muster-${cluster.name.replaceAll('_', '-')}-${cluster.id}`;
}

export function stateOf({ status }: Stack): NetworkStack['state'] {
  if (status === 'CREATE_IN_PROGRESS') return 'creating';
  if (status === 'DELETE_IN_PROGRESS') return 'deleting';
  // Muster never updates a stack. However someone else's update went, the network is still there.
  return /^(CREATE_COMPLETE|UPDATE_|IMPORT_)/.test(status) ? 'ready' : 'failed';
}

function toStack({ StackId: id, StackStatus: status, StackStatusReason, Tags, Outputs = [] }: DescribedStack): Stack[] {
  const clusterId = tagOf(Tags, tagKeys.cluster);
  if (id === undefined || status === undefined || clusterId === undefined) return [];
  const outputs = new Map(Outputs.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]));
  return [
    {
      id,
      clusterId,
      clusterName: tagOf(Tags, tagKeys.clusterName),
      status,
      reason: StackStatusReason ?? null,
      outputs,
    },
  ];
}

/** A deleted stack is found by its id alone. */
export async function describeStack(
  session: Session,
  nameOrId: string,
  abortSignal?: AbortSignal,
): Promise<Stack | undefined> {
  try {
    const { Stacks = [] } = await session.cloudFormation.send(new DescribeStacksCommand({ StackName: nameOrId }), {
      abortSignal,
    });
    return Stacks.flatMap(toStack)[0];
  } catch (error) {
    // CloudFormation has no code of its own for this.
    if (awsCodeOf(error) === 'ValidationError' && messageOf(error).includes('does not exist')) return undefined;
    throw error;
  }
}

async function listStacks({ cloudFormation: client }: Session): Promise<Stack[]> {
  const stacks = await collect(paginateDescribeStacks({ client }, {}), (page) => page.Stacks?.flatMap(toStack));
  return stacks.filter(({ status }) => status !== 'DELETE_COMPLETE');
}

/** The tag decides. CloudFormation cannot filter by it, so the likely name is tried before every stack is read. */
export async function findStack(session: Session, cluster: Cluster): Promise<Stack | undefined> {
  const isOurs = (stack: Stack): boolean => stack.clusterId === cluster.id && stack.status !== 'DELETE_COMPLETE';
  const named = await describeStack(session, stackName(cluster));
  return named && isOurs(named) ? named : (await listStacks(session)).find(isOurs);
}

export async function listNetworks(session: Session, cluster?: Cluster): Promise<NetworkStack[]> {
  const stacks = cluster
    ? [await findStack(session, cluster)].filter((stack) => stack !== undefined)
    : await listStacks(session);
  return Promise.all(
    stacks.map(async (stack) => {
      const state = stateOf(stack);
      return {
        id: stack.id,
        clusterId: stack.clusterId,
        clusterName: stack.clusterName,
        state,
        reason: state === 'failed' ? await whyFailed(session, stack) : null,
      };
    }),
  );
}

export async function recall(session: Session, clusterId: string): Promise<Blueprint | null> {
  const stack = (await listStacks(session)).find((candidate) => candidate.clusterId === clusterId);
  if (!stack) return null;
  const { TemplateBody = '' } = await session.cloudFormation.send(new GetTemplateCommand({ StackName: stack.id }));
  const blueprint = blueprintIn(TemplateBody, stack.id);
  return blueprint?.id === clusterId ? blueprint : null;
}

/** A stack's own reason only names the resources that failed. Their events say why. */
async function whyFailed(session: Session, stack: Stack): Promise<string> {
  const events = await new StackEventReader(session, stack.id).read();
  return firstCause(events) ?? stack.reason ?? stack.status;
}
