import { printable } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { unlessMissing } from '../../../cloud/http/errors.ts';
import { recoveryMetadataIn, recoveryTags } from '../../../cloud/recovery-tags.ts';
import type { RecoveryMetadata } from '../../../model/recovery-metadata.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { NetworkStack } from '../../../model/inventory.ts';
import { listInProject, listOwned, type NeutronResources, retag } from '../neutron.ts';
import type { OpenStackSession } from '../session.ts';
import { clusterNameIn, markOf, readMark } from '../tags.ts';

// Neutron has no stacks, so the `key=value` tags of a cluster's security group hold the state of the whole and the recovery metadata.
type NeutronSecurityGroup = NeutronResources['security_group'];

/** `ready` holds the id of the cluster's own network, or nothing. */
const keys = { ready: 'muster-ready', failed: 'muster-failed', deleting: 'muster-deleting' };
const longestTag = 255;

function tagsOf({ tags }: NeutronSecurityGroup): Record<string, string> {
  return Object.fromEntries(tags.map((tag) => [tag.replace(/=.*/s, ''), tag.replace(/^[^=]*=?/, '')]));
}

async function setState(
  session: OpenStackSession,
  group: NeutronSecurityGroup,
  ours: Record<string, string>,
): Promise<void> {
  const tags = Object.entries(ours).map(([key, value]) => `${key}=${value}`.slice(0, longestTag));
  await retag(session, 'security_group', group, tags);
}

export function isReady(group: NeutronSecurityGroup): boolean {
  return keys.ready in tagsOf(group);
}

export async function markReady(
  session: OpenStackSession,
  group: NeutronSecurityGroup,
  { cluster, networkId = '', warn }: { cluster: Cluster; networkId: string | undefined; warn: NetworkWatch['warn'] },
): Promise<void> {
  const recovery = recoveryTags(cluster);
  if (!recovery)
    warn?.(
      `The template of ${cluster.name} is too large for Neutron's tags, so \`muster adopt\` could recover only its nodes.`,
    );
  await setState(session, group, { ...recovery, [keys.ready]: networkId });
}

export function markFailed(session: OpenStackSession, group: NeutronSecurityGroup, reason: string): Promise<void> {
  return setState(session, group, { [keys.failed]: reason });
}

export async function markDeleting(session: OpenStackSession, group: NeutronSecurityGroup): Promise<void> {
  const kept = Object.entries(tagsOf(group)).filter(
    ([key]) => key.startsWith('muster-') && !Object.values(keys).includes(key),
  );
  await unlessMissing(setState(session, group, { ...Object.fromEntries(kept), [keys.deleting]: '' }));
}

export async function listNetworks(session: OpenStackSession, cluster?: Cluster): Promise<NetworkStack[]> {
  const query = { description: cluster && markOf(cluster.id) };
  const [groups, networks] = await Promise.all([
    listInProject(session, 'security_group', query),
    listInProject(session, 'network', query),
  ]);
  const stateOf = (group: NeutronSecurityGroup): Pick<NetworkStack, 'state' | 'reason'> => {
    const { [keys.ready]: networkId, [keys.failed]: failure, [keys.deleting]: deleting } = tagsOf(group);
    if (failure !== undefined) return { state: 'failed', reason: printable(failure) };
    if (networkId === undefined) return { state: deleting === undefined ? 'creating' : 'deleting', reason: null };
    return networkId === '' || networks.some(({ id }) => id === networkId)
      ? { state: 'ready', reason: null }
      : { state: 'failed', reason: 'Its network has been deleted.' };
  };
  const stacks = new Map<string, NetworkStack>();
  for (const part of [...groups.toSorted((a, b) => a.id.localeCompare(b.id)), ...networks]) {
    const clusterId = readMark(part)?.clusterId;
    if (clusterId === undefined || stacks.has(clusterId) || (cluster && cluster.id !== clusterId)) continue;
    const group = groups.find(({ id }) => id === part.id);
    const state = group
      ? stateOf(group)
      : ({ state: 'failed', reason: 'Its security group has been deleted.' } as const);
    stacks.set(clusterId, { id: part.id, clusterId, clusterName: clusterNameIn(part.name), ...state });
  }
  return [...stacks.values()];
}

export async function readRecoveryMetadata(
  session: OpenStackSession,
  clusterId: string,
): Promise<RecoveryMetadata | null> {
  const [group] = await listOwned(session, 'security_group', clusterId);
  return group ? recoveryMetadataIn({ name: group.name, tags: tagsOf(group) }) : null;
}
