import { contains, parseCidr } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { addressInUse, requireInSubnet } from '../../../cloud/addresses.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { type Joined, joinedBy } from '../details.ts';
import { hasAddress } from '../network/ports.ts';
import { listOwned, listVisible, type NeutronResources } from '../neutron.ts';
import type { OpenStackSession } from '../session.ts';
import { readMark } from '../tags.ts';

/** It is not told whose nodes are rebuilt, so every pool must allow it. */
export async function checkRebuild(session: OpenStackSession, cluster: Cluster): Promise<void> {
  const firsts = new Map(
    cluster.template.pools.flatMap(({ name }) => joinedBy(cluster, name).slice(0, 1)).map((it) => [it.id, it]),
  );
  for (const first of firsts.values()) await requireChoiceOfAddress(session, first);
}

/** Neutron's default policy lets only a network's owner choose an address in it. */
async function requireChoiceOfAddress(session: OpenStackSession, first: Joined | undefined): Promise<void> {
  if (!first) return;
  const network = (await listVisible(session, 'network', { id: first.id })).find(({ id }) => id === first.id);
  if (network?.project_id === (await session.projectId())) return;
  throw new MusterError(
    'invalid',
    `The network ${printable(network?.name || first.id)} is not this project's own, and Neutron lets only its owner choose a node's address. Use \`muster rm\` and \`muster add\` without --ip, and the node gets a new one.`,
  );
}

export async function checkAddress(
  session: OpenStackSession,
  cluster: Cluster,
  pool: string,
  address: string,
): Promise<void> {
  const [first] = joinedBy(cluster, pool);
  await requireChoiceOfAddress(session, first);
  const subnets = (await subnetsOf(session, cluster, first)).filter(({ cidr }) => parseCidr(cidr));
  const subnet = subnets.find(({ cidr }) => liesIn(address, cidr)) ?? subnets[0];
  if (!subnet)
    throw new MusterError('invalid', `The first network of ${cluster.name} has no IPv4 subnet. Leave out --ip.`);
  requireInSubnet(address, subnet.cidr, 1);
  if (address === subnet.gateway_ip)
    throw new MusterError('invalid', `${address} is reserved for the gateway of ${subnet.cidr}. Choose another.`);
  const query = { network_id: subnet.network_id, fixed_ips: `ip_address=${address}` };
  const port = (await listVisible(session, 'port', query)).find((it) => hasAddress(it, address));
  if (!port) return;
  const isLeftOver = !port.device_id && readMark(port)?.clusterId === cluster.id;
  const whose = isLeftOver ? `, which \`muster up ${cluster.name}\` clears if its node is gone` : '';
  throw addressInUse(address, printable(`the port ${port.id}${port.device_id && ` of ${port.device_id}`}${whose}`));
}

function subnetsOf(
  session: OpenStackSession,
  cluster: Cluster,
  first: Joined | undefined,
): Promise<NeutronResources['subnet'][]> {
  return first ? listVisible(session, 'subnet', { network_id: first.id }) : listOwned(session, 'subnet', cluster.id);
}

function liesIn(address: string, cidr: string): boolean {
  const [single, range] = [parseCidr(`${address}/32`), parseCidr(cidr)];
  return single !== null && range !== null && contains(range, single);
}
