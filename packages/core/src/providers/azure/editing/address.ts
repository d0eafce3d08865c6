import { list } from '@azure/arm-network/api/networkInterfaces';
import { get } from '@azure/arm-network/api/subnets';
import { checkIPAddressAvailability } from '@azure/arm-network/api/virtualNetworks';
import { contains, parseCidr } from '../../../base/cidr.ts';
import { printable } from '../../../base/wording.ts';
import { addressInUse, requireInSubnet } from '../../../cloud/addresses.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { holdsAddress, isStray } from '../fixed-interface.ts';
import { parseId } from '../ids.ts';
import { readyGroup } from '../network/listing.ts';
import { networkIdsOf } from '../network/template.ts';
import { collectInGroup } from '../pages.ts';
import type { AzureSession } from '../session.ts';

const reservedAddresses = 4;

export async function checkAddress(session: AzureSession, cluster: Cluster, address: string): Promise<void> {
  const { arm, settings } = session;
  const home = await readyGroup(session, cluster);
  const { group = '', names: [network = '', name = ''] = [] } =
    parseId(networkIdsOf(cluster, settings.subscription, home).subnet) ?? {};
  const { addressPrefix, addressPrefixes = [] } = await get(arm, group, network, name);
  const prefixes = addressPrefix === undefined ? addressPrefixes : [addressPrefix];
  const single = parseCidr(`${address}/32`);
  const around = prefixes.find((prefix) => {
    const range = parseCidr(prefix);
    return range && single && contains(range, single);
  });
  requireInSubnet(address, around ?? prefixes[0] ?? name, reservedAddresses);

  if ((await checkIPAddressAvailability(arm, group, network, address)).available) return;
  const holder = (await collectInGroup(list(arm, home))).find((nic) => holdsAddress(nic, address));
  // The launch deletes a stray one.
  if (holder && isStray(cluster, holder)) return;
  throw addressInUse(
    address,
    holder ? `the interface ${printable(holder.name ?? '')}` : `something in the network ${network}`,
  );
}
