import {
  DescribeStacksCommand,
  paginateDescribeStacks,
  type Stack as DescribedStack,
  type Tag,
} from '@aws-sdk/client-cloudformation';
import { messageOf } from '../../../base/errors.ts';
import { awsCodeOf } from '../errors.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';

/** A CloudFormation stack, whoever's it is. */
export interface CfnStack {
  id: string;
  name: string;
  status: string;
  reason: string | null;
  tags: Tag[];
  outputs: Record<string, string>;
  /** A secret one reads as asterisks. */
  parameters: Record<string, string>;
  /** A nested stack inherits its parent's tags. */
  nested: boolean;
  /** Differs after each creation, update or deletion. */
  version: string;
}

function toStack(stack: DescribedStack): CfnStack[] {
  const { StackId: id, StackStatus: status, StackStatusReason: reason = null, Outputs = [], Parameters = [] } = stack;
  if (id === undefined || status === undefined) return [];
  return [
    {
      id,
      name: stack.StackName ?? id,
      status,
      reason,
      tags: stack.Tags ?? [],
      outputs: Object.fromEntries(Outputs.map(({ OutputKey = '', OutputValue = '' }) => [OutputKey, OutputValue])),
      parameters: Object.fromEntries(
        Parameters.map(({ ParameterKey = '', ParameterValue = '' }) => [ParameterKey, ParameterValue]),
      ),
      nested: Boolean(stack.ParentId),
      version: JSON.stringify([status, reason, stack.LastUpdatedTime, stack.DeletionTime]),
    },
  ];
}

/** CloudFormation tells many refusals apart by their wording alone. */
export function isValidationError(error: unknown, wording: RegExp): boolean {
  return awsCodeOf(error) === 'ValidationError' && wording.test(messageOf(error));
}

/** A deleted stack is found by its id alone. */
export async function describeStack(
  session: AwsSession,
  nameOrId: string,
  abortSignal?: AbortSignal,
): Promise<CfnStack | undefined> {
  try {
    const { Stacks = [] } = await session.cloudFormation.send(new DescribeStacksCommand({ StackName: nameOrId }), {
      abortSignal,
    });
    return Stacks.flatMap(toStack)[0];
  } catch (error) {
    if (isValidationError(error, /does not exist/)) return undefined;
    throw error;
  }
}

const standsAlone = ({ status, nested }: CfnStack): boolean => status !== 'DELETE_COMPLETE' && !nested;

export async function listStacks({ cloudFormation: client }: AwsSession): Promise<CfnStack[]> {
  const stacks = await collect(paginateDescribeStacks({ client }, {}), (page) => page.Stacks?.flatMap(toStack));
  return stacks.filter(standsAlone);
}

/** A tag decides. CloudFormation cannot filter by one, so the likely name is tried before every stack is read. */
export async function searchStacks(
  session: AwsSession,
  likelyName: string,
  isOurs: (stack: CfnStack) => boolean,
  listing?: Promise<CfnStack[]>,
): Promise<CfnStack | undefined> {
  const named = await describeStack(session, likelyName);
  return named && standsAlone(named) && isOurs(named) ? named : (await (listing ?? listStacks(session))).find(isOurs);
}
