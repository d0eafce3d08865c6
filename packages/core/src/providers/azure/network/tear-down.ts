import { list as listVms } from '@azure/arm-compute/api/virtualMachines';
import { list as listNetworks } from '@azure/arm-network/api/virtualNetworks';
import { $delete as deleteDeployment } from '@azure/arm-resourcesdeployments/api/deployments';
import { $delete } from '@azure/arm-resources/api/resourceGroups';
import { MusterError } from '../../../base/errors.ts';
import { poll } from '../../../base/retry.ts';
import { plural } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { mayHaveFilesystems } from '../../../model/volume.ts';
import { followDeployment, phaseOf, readDeployment } from '../deployments.ts';
import { explain, unlessMissing } from '../errors.ts';
import { askedTypes, blocked, described, type GroupCleanup, removeAll, reporting } from '../group-cleanup.ts';
import { findGroup, isDeleting, listOtherKinds, readGroup, removeOwnTags } from '../groups.ts';
import { isIdOf, isSame, keyOf } from '../ids.ts';
import { diskName, groupName, partNames } from '../names.ts';
import { complete, pollBackOff } from '../operations.ts';
import { collectInGroup } from '../pages.ts';
import { lacksReadAccess, seesAllIn } from '../permissions.ts';
import { type GroupResource, resourceKinds } from '../resource-kinds.ts';
import type { AzureSession } from '../session.ts';
import { isOwnedBy, tagKeys, tagOf } from '../tags.ts';
import { networkRef } from './listing.ts';
import { removeNatGateway } from './nat-removal.ts';

const groupType = 'Microsoft.Resources/resourceGroups';

/** Deletes what is the cluster's one by one, and the group only once it is empty: its deletion takes all that is in it. */
export async function tearDown(session: AzureSession, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  // A group that has lost its tag is not ours to delete, but what is in it may be.
  const group = (await findGroup(session, cluster)) ?? (await readGroup(session, groupName(cluster)));
  if (!group) return;
  const job = { session, cluster, group, watch };
  const isOurs = isOwnedBy(cluster.id, group);
  if (isDeleting(group)) return isOurs ? untilGone(job) : undefined;

  const deployment = isOurs ? await readDeployment(session, networkRef(group)) : undefined;
  if (deployment && phaseOf(deployment.properties?.provisioningState) === 'working')
    await followDeployment(session, networkRef(group), watch);
  const vms = await collectInGroup(listVms(session.arm, group.name));
  const nodes = vms.filter((vm) => isOwnedBy(cluster.id, vm));
  if (nodes.length > 0)
    throw blocked(
      cluster,
      nodes.map(({ id }) => id),
    );

  const others: GroupResource[] = [...vms];
  const hadFilesystems = tagOf(group, tagKeys.filesystems) !== undefined || mayHaveFilesystems(cluster);
  const kinds = hadFilesystems ? (await import('../filesystems/kinds.ts')).kindsWithFilesystems : resourceKinds;
  try {
    for (const kind of kinds) {
      if (kind.type === 'Microsoft.Network/virtualNetworks') await requireUnused(job);
      others.push(...(await removeAll(job, kind, (it) => belongsTo(cluster, it))));
    }
  } catch (error) {
    watch.signal.throwIfAborted();
    const failure = explain(error, `delete the network of ${cluster.name}`, session.settings);
    if (failure.kind !== 'conflict') throw failure;
    throw new MusterError('conflict', [failure.message, ...(await removeNatGateway(job))].join(' '));
  }
  if (!isOurs) return;

  others.push(...(await listOtherKinds(session, group.name, [...askedTypes, ...kinds.map(({ type }) => type)])));
  if (others.length > 0)
    return release(job, `it holds ${plural(others.length, 'resource')} that Muster did not make: ${described(others)}`);
  if (!(await seesAllIn(session, group.name))) return release(job, lacksReadAccess);
  await reporting(job, groupType, group.name, async () => {
    await unlessMissing(complete(session, (options) => $delete(session.arm, group.name, options), watch.signal));
  });
}

/** A disk goes by its name, since Azure copies a VM's tags to any disk that someone adds to it. */
function belongsTo({ id }: Cluster, resource: GroupResource): boolean {
  const isDisk = isIdOf('Microsoft.Compute/disks', resource.id ?? '');
  return isDisk ? keyOf(resource.name).endsWith(diskName('', id)) : isOwnedBy(id, resource);
}

/** Names what is in the way before Azure refuses. A network's deletion would take others' subnets and peerings with it. */
async function requireUnused({ session, cluster, group }: GroupCleanup): Promise<void> {
  const networks = await collectInGroup(listNetworks(session.arm, group.name));
  const blockers = networks
    .filter((network) => isOwnedBy(cluster.id, network))
    .flatMap(({ subnets = [], virtualNetworkPeerings = [] }) => [
      ...subnets.flatMap(({ id, name, ipConfigurations = [] }) =>
        isSame(name, partNames.subnet)
          ? ipConfigurations.map((it) => it.id?.replace(/\/ipConfigurations\/[^/]+$/i, ''))
          : [id],
      ),
      ...virtualNetworkPeerings.map(({ id }) => id),
    ]);
  if (blockers.length > 0) throw blocked(cluster, [...new Set(blockers)]);
}

async function untilGone({ session, group, watch }: GroupCleanup): Promise<void> {
  const policy = { clock: session.clock, signal: watch.signal, pauseMs: pollBackOff };
  const left = await poll(
    policy,
    () => readGroup(session, group.name),
    (it) => !it || !isDeleting(it),
  );
  if (left)
    throw new MusterError(
      'conflict',
      `Azure failed to delete the resource group ${group.name}. Try again to see the cause.`,
    );
}

/** Takes Muster's deployment and tags from a group that has to stay, so that it no longer counts as a cluster. */
async function release({ session, cluster, group, watch }: GroupCleanup, cause: string): Promise<void> {
  const { deployment } = partNames;
  await unlessMissing(
    complete(session, (options) => deleteDeployment(session.arm, group.name, deployment, options), watch.signal),
  );
  watch.warn?.(
    `The resource group ${group.name} stays, as ${cause}. ` +
      `All that belonged to ${cluster.name} is deleted. The rest may still be billed.`,
  );
  await removeOwnTags(session, group);
}
