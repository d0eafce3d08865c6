import { GetTemplateCommand } from '@aws-sdk/client-cloudformation';
import { MusterError } from '../../../base/errors.ts';
import type { RecoveryMetadata } from '../../../model/recovery-metadata.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { NetworkStack } from '../../../model/inventory.ts';
import { firstCause, StackEventReader } from '../cloudformation/events.ts';
import { type CfnStack, listStacks, searchStacks } from '../cloudformation/lookup.ts';
import type { AwsSession } from '../session.ts';
import { tagKeys, tagOf } from '../tags.ts';
import { recoveryMetadataIn } from './recovery-metadata.ts';
import { liveNatGateways } from './resources.ts';
import { natDeletedOutput } from './template.ts';
import { writerTagsOf } from './writer-parameters.ts';

/** A stack's name may hold no underscore. The UUID makes a second `CreateStack` for one cluster fail. */
export function stackName(cluster: Cluster): string {
  return `muster-${cluster.name.replaceAll('_', '-')}-${cluster.id}`;
}

/** Whether all of the network stands, but for the NAT gateway that a blocked destroy has taken out. */
export function lacksOnlyNat({ status, outputs }: CfnStack): boolean {
  return status.startsWith('UPDATE_') && natDeletedOutput in outputs;
}

export function stateOf(stack: CfnStack): NetworkStack['state'] {
  const { status } = stack;
  if (lacksOnlyNat(stack)) return 'failed';
  if (status === 'CREATE_IN_PROGRESS') return 'creating';
  if (status === 'DELETE_IN_PROGRESS') return 'deleting';
  // However an update went, the network is still there.
  return /^(CREATE_COMPLETE|UPDATE_|IMPORT_)/.test(status) ? 'ready' : 'failed';
}

const clusterIdOf = (stack: CfnStack): string | undefined => tagOf(stack.tags, tagKeys.cluster);

export function findStack(session: AwsSession, cluster: Cluster): Promise<CfnStack | undefined> {
  return searchStacks(session, stackName(cluster), (stack) => clusterIdOf(stack) === cluster.id);
}

export async function requireReadyStack(session: AwsSession, cluster: Cluster): Promise<CfnStack> {
  const stack = await findStack(session, cluster);
  if (stack && stateOf(stack) === 'ready') return stack;
  throw new MusterError(
    'conflict',
    `The network of ${cluster.name} is ${stack ? `not ready (${stack.status})` : 'missing'}, so it cannot be updated. See \`muster ls ${cluster.name}\`.`,
  );
}

/** As `findStack`, but quicker if there is none, since it does not wait for the look-up by name to fail. */
export async function findUnlikelyStack(session: AwsSession, cluster: Cluster): Promise<CfnStack | undefined> {
  const all = listStacks(session);
  all.catch(() => undefined);
  return searchStacks(session, stackName(cluster), (stack) => clusterIdOf(stack) === cluster.id, all);
}

export async function listNetworks(session: AwsSession, cluster?: Cluster): Promise<NetworkStack[]> {
  const stacks = cluster
    ? [await findStack(session, cluster)].filter((stack) => stack !== undefined)
    : await listStacks(session);
  const networks = stacks.map(async (stack): Promise<NetworkStack[]> => {
    const clusterId = clusterIdOf(stack);
    if (clusterId === undefined) return [];
    const state = stateOf(stack);
    const clusterName = tagOf(stack.tags, tagKeys.clusterName);
    const network = { id: stack.id, clusterId, clusterName, state, writerTags: writerTagsOf(stack) };
    if (state !== 'failed') return [{ ...network, reason: null }];
    const [reason, gateways] = await Promise.all([whyFailed(session, stack), liveNatGateways(session.ec2, clusterId)]);
    return [{ ...network, reason, ...(gateways.length === 0 && { natDeleted: true }) }];
  });
  return (await Promise.all(networks)).flat();
}

export async function readRecoveryMetadata(session: AwsSession, clusterId: string): Promise<RecoveryMetadata | null> {
  const stack = (await listStacks(session)).find((candidate) => clusterIdOf(candidate) === clusterId);
  if (!stack) return null;
  const { TemplateBody = '' } = await session.cloudFormation.send(new GetTemplateCommand({ StackName: stack.id }));
  const metadata = recoveryMetadataIn(TemplateBody, stack.id);
  return metadata?.id === clusterId ? metadata : null;
}

/** A stack's own reason only names the resources that failed. Their events say why. */
async function whyFailed(session: AwsSession, stack: CfnStack): Promise<string> {
  if (lacksOnlyNat(stack))
    return 'Its destroy did not finish, and deleted its NAT gateway. Run `muster destroy` again, or `muster up` to keep it.';
  const events = await new StackEventReader(session, stack.id).read();
  return firstCause(events) ?? stack.reason ?? stack.status;
}
