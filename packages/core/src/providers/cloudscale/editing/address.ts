import { printable } from '../../../base/wording.ts';
import { addressInUse, requireInSubnet } from '../../../cloud/addresses.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { subnetFor } from '../network/subnet.ts';
import { type ApiServer, serverSchema } from '../replies.ts';
import type { CloudscaleSession } from '../session.ts';

/** A subnet has a gateway only if it was given one, so just the network's own address is kept back. */
const reserved = 1;

export async function checkAddress(session: CloudscaleSession, cluster: Cluster, wanted: string): Promise<void> {
  const subnet = await subnetFor(session, cluster, wanted);
  requireInSubnet(wanted, subnet.cidr, reserved);
  if (wanted === subnet.gateway_address) throw addressInUse(wanted, "the subnet's gateway");
  const hasIt = ({ interfaces }: ApiServer): boolean =>
    interfaces.some(
      ({ network, addresses }) =>
        network?.uuid === subnet.network.uuid && addresses.some(({ address }) => address === wanted),
    );
  const holder = (await session.list('servers', serverSchema)).find(hasIt);
  if (holder) throw addressInUse(wanted, printable(`the server ${holder.name} (${holder.uuid})`));
}
