import * as interfaces from '@azure/arm-network/api/networkInterfaces';
import * as addresses from '@azure/arm-network/api/publicIPAddresses';
import type { NetworkInterface } from '@azure/arm-network/models/common';
import { MusterError } from '../../base/errors.ts';
import type { Cluster } from '../../model/cluster.ts';
import { unlessMissing } from './errors.ts';
import { isSame, placeOf } from './ids.ts';
import { complete, deleteWithRetries } from './operations.ts';
import { collectInGroup } from './pages.ts';
import type { GroupResource } from './resource-kinds.ts';
import type { AzureSession } from './session.ts';
import { isOwnedBy, tagKeys, tagOf } from './tags.ts';

/** The interface of a node that has a fixed private address, and its public address if it gets one. */
export interface FixedInterface {
  id: string;
  ip: string;
  subnet: string;
  addressId: string | undefined;
  zones: string[] | undefined;
  body: NetworkInterface;
}

export function holdsAddress({ ipConfigurations = [] }: NetworkInterface, ip: string): boolean {
  return ipConfigurations.some(({ privateIPAddress }) => privateIPAddress === ip);
}

/** One that a launch made for a VM that never came. */
export function isStray(cluster: Cluster, nic: NetworkInterface): boolean {
  return isOwnedBy(cluster.id, nic) && !nic.virtualMachine;
}

/** Both are tagged as they are made, and are deleted with the VM that takes them. */
export async function makeInterface(session: AzureSession, cluster: Cluster, fixed: FixedInterface): Promise<void> {
  const { arm } = session;
  const { ip, subnet, addressId, zones, body } = fixed;
  const [group, name] = placeOf(fixed.id);
  const [nic, address] = await Promise.all([
    unlessMissing(interfaces.get(arm, group, name)),
    addressId === undefined ? undefined : unlessMissing(addresses.get(arm, group, name)),
  ]);
  const notOurs = [nic, address].find((it) => it && !isOwnedBy(cluster.id, it));
  if (notOurs)
    throw new MusterError(
      'conflict',
      `${notOurs.id} exists and does not belong to ${cluster.name}, so it was left alone. Try again.`,
    );
  // An address cannot change its zone, nor serve a VM in another.
  const isInZone = !address || address.zones?.join() === zones?.join();
  if (nic?.provisioningState === 'Succeeded' && isInZone) return;

  await sweepInterfaces(session, cluster, fixed);
  if (addressId !== undefined) {
    const { location, tags } = body;
    const desired = { location, tags, zones, sku: { name: 'Standard' }, publicIPAllocationMethod: 'Static' };
    await complete(session, (options) => addresses.createOrUpdate(arm, group, name, desired, options));
  }
  const configuration = {
    name: 'primary',
    primary: true,
    subnet: { id: subnet },
    privateIPAllocationMethod: 'Static',
    privateIPAddress: ip,
    publicIPAddress: addressId === undefined ? undefined : { id: addressId, deleteOption: 'Delete' },
  };
  await complete(session, (options) =>
    interfaces.createOrUpdate(arm, group, name, { ...body, ipConfigurations: [configuration] }, options),
  );
}

/** Deletes what launches have left without a VM, for this node or at its address. */
export async function sweepInterfaces(
  session: AzureSession,
  cluster: Cluster,
  { id, ip, body }: FixedInterface,
): Promise<void> {
  const { arm } = session;
  const [group] = placeOf(id);
  const isOfNode = (it: GroupResource): boolean =>
    [tagKeys.cluster, tagKeys.pool, tagKeys.number].every((key) => tagOf(it, key) === tagOf(body, key));
  const strays = (await collectInGroup(interfaces.list(arm, group))).filter(
    (nic) => isStray(cluster, nic) && (isOfNode(nic) || holdsAddress(nic, ip)),
  );
  for (const { name = '' } of strays)
    await deleteWithRetries(session, (options) => interfaces.$delete(arm, group, name, options));
  const idle = (await collectInGroup(addresses.list(arm, group))).filter(
    (it) =>
      isOwnedBy(cluster.id, it) &&
      !it.ipConfiguration &&
      (isOfNode(it) || strays.some(({ name }) => isSame(name, it.name))),
  );
  for (const { name = '' } of idle)
    await deleteWithRetries(session, (options) => addresses.$delete(arm, group, name, options));
}
