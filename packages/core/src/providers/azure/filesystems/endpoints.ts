import { get as getInterface } from '@azure/arm-network/api/networkInterfaces';
import { $delete, createOrUpdate, get } from '@azure/arm-network/api/privateEndpoints';
import type { PrivateEndpoint } from '@azure/arm-network/models/common';
import { isIPv4 } from 'node:net';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { requireOwned } from '../../../cloud/ownership.ts';
import { clusterTags } from '../../../cloud/tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { MountSource } from '../../../model/filesystem.ts';
import type { Volume } from '../../../model/volume.ts';
import { unlessMissing } from '../errors.ts';
import { findGroup, readGroup } from '../groups.ts';
import { groupId, isSame, keyOf, placeOf } from '../ids.ts';
import { groupName } from '../names.ts';
import { missingNetwork } from '../network/redeploy.ts';
import { networkIdsOf } from '../network/template.ts';
import { complete, deleteWithRetries } from '../operations.ts';
import { retag } from '../retag.ts';
import type { AzureSession } from '../session.ts';
import { isOwnedBy, tagKeys, tagOf, withCloudTags } from '../tags.ts';
import { type AzureJob, isBusy, until } from '../wait.ts';
import { accountNameOf, endpointsOf, readAccount, shareName } from './accounts.ts';
import { despiteContention } from './contention.ts';
import { ensureFirewall } from './firewall.ts';
import { endpointKind } from './kinds.ts';
import { requireShare } from './lifecycle.ts';

/** Azure requires the first three, and recommends the rest. */
const mountOptions = [
  'vers=4',
  'minorversion=1',
  'sec=sys',
  'nconnect=4',
  'rsize=1048576',
  'wsize=1048576',
  'noresvport',
];

/** It lies in the cluster's group, and has its account's name. */
function endpointIdOf({ settings }: AzureSession, group: string, { key }: Volume): string {
  return keyOf(`${groupId(settings.subscription, group)}/providers/${endpointKind.type}/${accountNameOf(key)}`);
}

function settledEndpoint(job: AzureJob, group: string, { key, name }: Volume): Promise<PrivateEndpoint | null> {
  return until(job, `the work on the private endpoint of ${name}`, async () => {
    const endpoint = await unlessMissing(get(job.session.arm, group, accountNameOf(key)));
    return endpoint ? !isBusy(endpoint) && endpoint : null;
  });
}

function requireOwnEndpoint(cluster: Cluster, endpoint: PrivateEndpoint): PrivateEndpoint {
  return requireOwned(cluster, `The private endpoint ${endpoint.id}`, endpoint, (it) => tagOf(it, tagKeys.cluster));
}

function statusOf({ privateLinkServiceConnections: [connection] = [] }: PrivateEndpoint): string {
  return connection?.privateLinkServiceConnectionState?.status ?? 'missing';
}

/** Waits until the account's own list of endpoints agrees, since the listing goes by that. */
function untilShown(job: AzureJob, group: string, filesystem: Volume, isConnected: boolean): Promise<boolean> {
  const id = endpointIdOf(job.session, group, filesystem);
  return until(job, `Azure to list the change of ${filesystem.name}`, async () => {
    const account = await readAccount(job.session, filesystem.id);
    return !account || endpointsOf(account).includes(id) === isConnected;
  });
}

export async function connect(job: AzureJob, cluster: Cluster, filesystem: Volume): Promise<void> {
  const { session, signal } = job;
  const { arm, settings } = session;
  const account = await requireShare(job, filesystem);
  const group = await findGroup(session, cluster);
  if (!group) throw missingNetwork(cluster);
  await retag(session, group, { [tagKeys.filesystems]: 'true' }, signal);
  const isOwnNetwork = cluster.template.network.kind === 'own';
  const body = {
    location: settings.location,
    tags: withCloudTags(settings, clusterTags(cluster)),
    subnet: { id: networkIdsOf(cluster, settings.subscription, group.name).subnet },
    privateLinkServiceConnections: [{ name: shareName, privateLinkServiceId: account.id, groupIds: ['file'] }],
    ...(isOwnNetwork && { applicationSecurityGroups: [{ id: await ensureFirewall(job, cluster, group.name) }] }),
  };
  await despiteContention(job, async () => {
    const present = await settledEndpoint(job, group.name, filesystem);
    if (present && isSame(requireOwnEndpoint(cluster, present).provisioningState, 'Succeeded')) return;
    const name = accountNameOf(filesystem.key);
    await complete(session, (options) => createOrUpdate(arm, group.name, name, body, options), signal);
  });
  const endpoint = await settledEndpoint(job, group.name, filesystem);
  const status = endpoint ? statusOf(endpoint) : 'missing';
  if (!isSame(status, 'Approved'))
    throw new MusterError(
      'conflict',
      `The connection of ${filesystem.name} to ${cluster.name} is ${printable(keyOf(status))}. Delete its private endpoint with \`az network private-endpoint delete --ids ${endpointIdOf(session, group.name, filesystem)}\`, then try again.`,
    );
  await untilShown(job, group.name, filesystem, true);
}

/** The firewall stays for the cluster's other file systems, costs nothing, and goes with the network. */
export async function disconnect(job: AzureJob, cluster: Cluster, filesystem: Volume): Promise<void> {
  const { session, signal } = job;
  // A group that has lost its tag may still hold the endpoint.
  const group = (await findGroup(session, cluster)) ?? (await readGroup(session, groupName(cluster)));
  if (!group) return;
  const endpoint = await settledEndpoint(job, group.name, filesystem);
  if (endpoint) {
    const place = placeOf(requireOwnEndpoint(cluster, endpoint).id);
    await deleteWithRetries(session, (options) => $delete(session.arm, ...place, options), signal);
  }
  await untilShown(job, group.name, filesystem, false);
}

/** By the endpoint's address, which stays as long as it does. Its name would need a private DNS zone. */
export async function sourceOf(session: AzureSession, cluster: Cluster, filesystem: Volume): Promise<MountSource> {
  const name = accountNameOf(filesystem.key);
  const group = await findGroup(session, cluster);
  const endpoint = group && (await unlessMissing(get(session.arm, group.name, name)));
  const isUsable = endpoint && isOwnedBy(cluster.id, endpoint) && isSame(statusOf(endpoint), 'Approved');
  const id = isUsable ? endpoint.networkInterfaces?.[0]?.id : undefined;
  const nic = id === undefined ? undefined : await unlessMissing(getInterface(session.arm, ...placeOf(id)));
  const address = nic?.ipConfigurations?.map(({ privateIPAddress = '' }) => privateIPAddress).find(isIPv4);
  if (address === undefined)
    throw new MusterError(
      'conflict',
      `${filesystem.name} has no working private endpoint in the network of ${cluster.name}. Make it with \`muster up ${cluster.template.name} --name ${cluster.name}\`.`,
    );
  return { type: 'nfs', source: `${address}:/${name}/${shareName}`, options: mountOptions };
}
