import { formatAddress, sizeOf } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import { addressInUse, rangeOf, requireInSubnet } from '../../../cloud/addresses.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { LocalMachine } from '../records.ts';

/** The first four, as on AWS and Azure, so that a template's fixed addresses fit here too. */
const reserved = 4;

export function ownNetworkOf({ name, template: { network } }: Cluster): { subnet: string; nat: boolean } {
  if (network.kind === 'own') return network;
  throw new MusterError('invalid', `The record of ${name} has no subnet. Destroy it, and start it again.`);
}

export function servicesOf(subnet: string): { gateway: string; dns: string } {
  const { first } = rangeOf(subnet);
  return { gateway: formatAddress(first + 1), dns: formatAddress(first + 2) };
}

/** A rebuilt node keeps it with its address, so the others need not learn a new one. */
export function macOf(address: string): string {
  return ['52:54', ...address.split('.').map((octet) => Number(octet).toString(16).padStart(2, '0'))].join(':');
}

/** The wanted address, or else the lowest free one. */
export function chooseAddress(subnet: string, machines: readonly LocalMachine[], wanted: string | undefined): string {
  const holders = new Map(machines.map(({ address, id }) => [address, id]));
  if (wanted !== undefined) {
    requireInSubnet(wanted, subnet, reserved);
    const holder = holders.get(wanted);
    if (holder !== undefined) throw addressInUse(wanted, holder);
    return wanted;
  }
  const range = rangeOf(subnet);
  for (let offset = reserved; offset < sizeOf(range) - 1; offset++)
    if (!holders.has(formatAddress(range.first + offset))) return formatAddress(range.first + offset);
  throw new MusterError(
    'quota',
    `${subnet} has no free address. Remove a node, or start a cluster with a larger subnet.`,
  );
}
