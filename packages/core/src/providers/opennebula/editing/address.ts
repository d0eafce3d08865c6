import { formatAddress, parseCidr } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import { addressInUse, requireInSubnet } from '../../../cloud/addresses.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { addressesOf, type VnetAddresses } from '../network/leases.ts';
import { requireNetworks } from '../network/listing.ts';
import { reservedAddresses } from '../network/template.ts';
import type { OpenNebulaSession } from '../session.ts';

export async function checkAddress(
  session: OpenNebulaSession,
  cluster: Cluster,
  pool: string,
  address: string,
): Promise<void> {
  const { network } = cluster.template;
  if (network.kind === 'own') requireInSubnet(address, network.subnet, reservedAddresses);
  const { privateNetwork: id } = await requireNetworks(session, cluster, pool);
  const { ranges, leases } = await addressesOf(session, id);
  requireInRanges(address, id, ranges);
  const lease = leases.find((other) => other.address === address);
  if (lease) throw addressInUse(address, lease.holder);
}

const numberOf = (address: string): number => parseCidr(`${address}/32`)?.first ?? Number.NaN;

function requireInRanges(address: string, vnetId: string, ranges: VnetAddresses['ranges']): void {
  const spans = ranges.map(({ first, size }) => ({ first: numberOf(first), last: numberOf(first) + size - 1 }));
  if (spans.some(({ first, last }) => numberOf(address) >= first && numberOf(address) <= last)) return;
  const choices = spans.map(({ first, last }) => `${formatAddress(first)} to ${formatAddress(last)}`);
  const fix = choices.length > 0 ? `It has ${listed(choices)}. Choose one of those.` : 'It has no IPv4 addresses.';
  throw new MusterError('invalid', `${address} lies outside the virtual network ${vnetId}. ${fix}`);
}
