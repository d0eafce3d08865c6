import { list as listVms } from '@azure/arm-compute/api/virtualMachines';
import { plural, printable } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { askedTypes, blocked, described, removeAll } from '../group-cleanup.ts';
import { isDeleting, listGroups, listOtherKinds } from '../groups.ts';
import { collectInGroup } from '../pages.ts';
import { type GroupResource, resourceKinds } from '../resource-kinds.ts';
import { retag } from '../retag.ts';
import type { AzureSession } from '../session.ts';
import { isOwnedBy, tagKeys, tagOf } from '../tags.ts';

/** Deletes what claimed VMs have left in ElastiCluster's groups, and names the rest, which stays. */
export async function cleanUpAdoptedGroups(
  session: AzureSession,
  cluster: Cluster,
  watch: NetworkWatch,
): Promise<void> {
  // The cluster's tag is not enough, since Azure copies a VM's tags to any disk that someone adds to it.
  const isAdopted = (it: GroupResource): boolean => tagOf(it, tagKeys.claimedBy) === cluster.id;
  const groups = (await listGroups(session, tagKeys.claimedBy)).filter((it) => isAdopted(it) && !isDeleting(it));
  for (const group of groups) {
    const left: GroupResource[] = await collectInGroup(listVms(session.arm, group.name));
    const nodes = left.filter((vm) => isOwnedBy(cluster.id, vm)).map(({ id }) => id);
    if (nodes.length > 0) throw blocked(cluster, nodes);
    // A part that is in use is that of a VM whose claim was cut short, or has been given to another since.
    const isOurs = (it: GroupResource): boolean =>
      isAdopted(it) && isOwnedBy(cluster.id, it) && !(it.managedBy ?? it.virtualMachine ?? it.ipConfiguration);
    for (const kind of resourceKinds) left.push(...(await removeAll({ session, cluster, group, watch }, kind, isOurs)));
    left.push(...(await listOtherKinds(session, group.name, askedTypes)));
    const name = printable(group.name);
    const contents = left.length > 0 ? `, with ${plural(left.length, 'resource')}: ${described(left)}` : '';
    watch.warn?.(
      `ElastiCluster's resource group ${name} stays${contents}. What is in it may still be billed. If none of it is needed, delete it with \`az group delete --name ${name}\`.`,
    );
    await retag(session, group, { [tagKeys.claimedBy]: null }, watch.signal);
  }
}
