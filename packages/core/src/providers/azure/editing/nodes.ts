import { get, listAll } from '@azure/arm-compute/api/virtualMachines';
import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import { requireOwned } from '../../../cloud/ownership.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { unlessMissing } from '../errors.ts';
import { isSame, keyOf, placeOf } from '../ids.ts';
import { collect } from '../pages.ts';
import type { AzureSession } from '../session.ts';
import { isOwnedBy, tagKeys, tagOf } from '../tags.ts';

export async function requireNode({ arm }: AzureSession, cluster: Cluster, id: string): Promise<VirtualMachine> {
  const [group, name] = placeOf(id);
  const vm = name === '' ? undefined : await unlessMissing(get(arm, group, name));
  return requireOwned(cluster, id, isSame(vm?.id, id) ? vm : undefined, (it) => tagOf(it, tagKeys.cluster));
}

/** Those of these that exist and are the cluster's, from one listing. */
export async function listNodes(
  { arm }: AzureSession,
  cluster: Cluster,
  ids: readonly string[],
): Promise<VirtualMachine[]> {
  if (ids.length === 0) return [];
  const meant = new Set(ids.map(keyOf));
  return (await collect(listAll(arm))).filter((vm) => meant.has(keyOf(vm.id)) && isOwnedBy(cluster.id, vm));
}
