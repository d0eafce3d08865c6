import { get as getSecurityGroup } from '@azure/arm-network/api/networkSecurityGroups';
import { get as getNetwork } from '@azure/arm-network/api/virtualNetworks';
import { createOrUpdate } from '@azure/arm-resources/api/resourceGroups';
import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import { poll } from '../../base/retry.ts';
import type { NetworkWatch } from '../../cloud/contract.ts';
import { unpackBlueprint } from '../../cloud/packed-blueprint.ts';
import { clusterTags } from '../../cloud/tags.ts';
import type { Blueprint } from '../../model/blueprint.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { NetworkStack } from '../../model/inventory.ts';
import {
  failureOf,
  followDeployment,
  phaseOf,
  readDeployment,
  startDeployment,
  type DeploymentRef,
} from './deployments.ts';
import { describeComplaint, unlessMissing } from './errors.ts';
import { keptOf } from './gateways/kept.ts';
import { findGroup, findGroupByTag, isDeleting, listGroups, readGroup, type Group } from './groups.ts';
import { isSame, keyOf } from './ids.ts';
import { requireUsableKey } from './login.ts';
import { groupName, partNames } from './names.ts';
import { networkDeployment } from './network-template.ts';
import { pollBackOff } from './operations.ts';
import type { Session } from './session.ts';
import { tagKeys, tagOf } from './tags.ts';

type Standing = Pick<NetworkStack, 'state' | 'reason'>;

export function networkRef({ name }: Group): DeploymentRef {
  return { group: name, name: partNames.deployment };
}

export async function listNetworks(session: Session, cluster?: Cluster): Promise<NetworkStack[]> {
  const groups = cluster
    ? [await findGroup(session, cluster)].filter((group) => group !== undefined)
    : (await listGroups(session, tagKeys.cluster)).filter(({ location }) =>
        isSame(location, session.settings.location),
      );
  return Promise.all(
    groups.map(async (group) => ({
      id: keyOf(group.id),
      clusterId: tagOf(group, tagKeys.cluster) ?? '',
      clusterName: tagOf(group, tagKeys.clusterName),
      ...(await standingOf(session, group, cluster)),
    })),
  );
}

/** A deployment is only history, which stays when its resources go and can go while they stay. */
async function standingOf(session: Session, group: Group, cluster?: Cluster): Promise<Standing> {
  if (isDeleting(group)) return { state: 'deleting', reason: null };
  const deployment = await readDeployment(session, networkRef(group));
  const phase = deployment && phaseOf(deployment.properties?.provisioningState);
  if (phase === 'working') return { state: 'creating', reason: null };
  if (deployment && phase === 'failed') return { state: 'failed', reason: describeComplaint(failureOf(deployment)) };
  const [securityGroup, hasSubnet] = await Promise.all([
    unlessMissing(getSecurityGroup(session.arm, group.name, partNames.securityGroup)),
    cluster?.template.network.kind !== 'own' || cluster.adoptedFrom === 'machines' || hasOwnSubnet(session, group),
  ]);
  if (securityGroup && hasSubnet) return { state: 'ready', reason: null };
  return {
    state: 'failed',
    reason: `Its ${securityGroup ? 'subnet' : 'security group'} is missing from ${group.name}`,
  };
}

export async function readyGroup(session: Session, cluster: Cluster): Promise<string> {
  const group = await findGroup(session, cluster);
  const standing = group && (await standingOf(session, group, cluster));
  if (group && standing?.state === 'ready') return group.name;
  throw new MusterError(
    'conflict',
    `The network of ${cluster.name} is ${standing ? `not ready (${standing.reason ?? standing.state})` : 'missing'}. Make it with \`muster up ${cluster.template.name} --name ${cluster.name}\`.`,
  );
}

async function hasOwnSubnet({ arm }: Session, group: Group): Promise<boolean> {
  const network = await unlessMissing(getNetwork(arm, group.name, partNames.network));
  return network?.subnets?.some(({ name }) => isSame(name, partNames.subnet)) ?? false;
}

export async function prepare(session: Session, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  requireUsableKey(cluster.publicKey);
  const group = await ensureGroup(session, cluster, watch.signal);
  const ref = networkRef(group);
  const { state } = await standingOf(session, group, cluster);
  if (state === 'ready') return;
  watch.signal.throwIfAborted();
  if (state !== 'creating') {
    const kept = await keptOf(session, cluster, group.name);
    await startDeployment(session, ref, networkDeployment(cluster, session.settings, group.name, { kept }));
  }
  const deployment = await followDeployment(session, ref, watch);
  if (phaseOf(deployment.properties?.provisioningState) === 'failed') throw failureOf(deployment);
}

async function ensureGroup(session: Session, cluster: Cluster, signal: AbortSignal): Promise<Group> {
  const policy = { clock: session.clock, signal, pauseMs: pollBackOff };
  const group = await poll(
    policy,
    () => findGroup(session, cluster),
    (it) => !it || !isDeleting(it),
  );
  if (group) return group;
  const name = groupName(cluster);
  // A group's PUT has no condition, and would replace the tags of one that is there.
  if (await readGroup(session, name)) {
    throw new MusterError(
      'conflict',
      `The resource group ${name} exists and is not that of ${cluster.name}, so it was left alone. If it is, tag it ${tagKeys.cluster}=${cluster.id}.`,
    );
  }
  const { location } = session.settings;
  return { ...(await createOrUpdate(session.arm, name, { location, tags: clusterTags(cluster) })), name };
}

const parametersSchema = z.object({ blueprint: z.object({ value: z.unknown() }) });

export async function recall(session: Session, clusterId: string): Promise<Blueprint | null> {
  const group = await findGroupByTag(session, clusterId);
  const deployment = group && (await readDeployment(session, networkRef(group)));
  if (!deployment) return null;
  const find = (): unknown => parametersSchema.parse(deployment.properties?.parameters).blueprint.value;
  return unpackBlueprint(find, `The resource group ${group.name}`);
}
