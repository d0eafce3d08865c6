import * as interfaces from '@azure/arm-network/api/networkInterfaces';
import * as addresses from '@azure/arm-network/api/publicIPAddresses';
import type { NetworkInterface, PublicIPAddress } from '@azure/arm-network/models/common';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { clusterTags } from '../../../cloud/tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { gatewayPool } from '../../../model/gateway.ts';
import { isIdOf, isSame, placeOf } from '../ids.ts';
import { primaryOf } from '../machines.ts';
import { complete, deletePatiently, replace } from '../operations.ts';
import { collectInGroup } from '../pages.ts';
import { isOwnedBy, tagKeys, tagOf } from '../tags.ts';
import type { Job } from '../wait.ts';
import { holdsHubAddress, isSound, type Standing } from './inspect.ts';

/** Lets the machine forward. A hub's gets the reserved address, in place of the one that it was launched with. */
export async function fitInterface(job: Job, cluster: Cluster, standing: Standing): Promise<void> {
  const { site, nic, port } = standing;
  const needsAddress = port !== undefined && !holdsHubAddress(standing, nic);
  if (needsAddress) await freeHubAddress(job, cluster, standing);
  if (needsAddress || !nic.enableIPForwarding || !isSound(nic)) {
    const fitted = port === undefined ? nic : withAddress(nic, { id: site.hubAddress, deleteOption: 'Detach' });
    await put(job, { ...fitted, enableIPForwarding: true });
  }
  if (port !== undefined) await deleteIdleAddresses(job, cluster, placeOf(site.hubAddress)[0]);
}

function withAddress(nic: NetworkInterface, publicIPAddress: PublicIPAddress | undefined): NetworkInterface {
  const primary = primaryOf(nic.ipConfigurations);
  return {
    ...nic,
    ipConfigurations: nic.ipConfigurations?.map((it) => (it === primary ? { ...it, publicIPAddress } : it)),
  };
}

function put({ session, signal }: Job, nic: NetworkInterface): Promise<void> {
  return replace(
    session,
    nic,
    (options) => interfaces.createOrUpdate(session.arm, ...placeOf(nic.id), nic, options),
    signal,
  );
}

/** Takes it from an earlier gateway that is still there, or makes it again if it was deleted. */
async function freeHubAddress(job: Job, cluster: Cluster, standing: Standing): Promise<void> {
  const { session, signal } = job;
  const { site, address } = standing;
  if (!address) {
    const { location } = session.settings;
    const wish = {
      location,
      tags: clusterTags(cluster),
      sku: { name: 'Standard' },
      publicIPAllocationMethod: 'Static',
    };
    const place = placeOf(site.hubAddress);
    await complete(session, (options) => addresses.createOrUpdate(session.arm, ...place, wish, options), signal);
    return;
  }
  const user = address.ipConfiguration?.id;
  if (user === undefined) return;
  const isInterface = isIdOf('Microsoft.Network/networkInterfaces/ipConfigurations', user);
  const holder = isInterface ? await interfaces.get(session.arm, ...placeOf(user)) : undefined;
  if (!holder || !isOwnedBy(cluster.id, holder) || !holdsHubAddress(standing, holder)) {
    throw new MusterError(
      'conflict',
      `The hub's address is in use by ${printable(user)}, which was left alone. Take the address off it, then try again.`,
    );
  }
  await put(job, { ...withAddress(holder, undefined), enableIPForwarding: false });
}

/** Once an address is off its interface, it no longer goes with its VM. */
async function deleteIdleAddresses({ session, signal }: Job, cluster: Cluster, group: string): Promise<void> {
  const idle = (await collectInGroup(addresses.list(session.arm, group))).filter(
    (it) => isOwnedBy(cluster.id, it) && isSame(tagOf(it, tagKeys.pool), gatewayPool) && !it.ipConfiguration,
  );
  for (const { id } of idle)
    await deletePatiently(session, (options) => addresses.$delete(session.arm, ...placeOf(id), options), signal);
}
