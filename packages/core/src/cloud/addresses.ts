import { type Cidr, contains, formatAddress, parseCidr, sizeOf } from '../base/cidr.ts';
import { MusterError } from '../base/errors.ts';

/** Throws unless a node may have this address. The cloud keeps the first `reserved` of a subnet, and its last. */
export function requireInSubnet(address: string, subnet: string, reserved: number): void {
  const [single, range] = [parseCidr(`${address}/32`), parseCidr(subnet)];
  if (!single || !range) throw new MusterError('invalid', `${address} is not a usable address in ${subnet}.`);
  const [first, last] = [range.first + reserved, range.first + sizeOf(range) - 2];
  if (single.first >= first && single.first <= last) return;
  const cause = contains(range, single) ? `is reserved by the cloud in ${subnet}` : `lies outside the subnet ${subnet}`;
  throw new MusterError(
    'invalid',
    `${address} ${cause}. Choose one from ${formatAddress(first)} to ${formatAddress(last)}.`,
  );
}

export function addressInUse(address: string, holder: string): MusterError {
  return new MusterError('conflict', `${address} is in use, by ${holder}. Choose another.`);
}

export function rangeOf(cidr: string): Cidr {
  const range = parseCidr(cidr);
  if (!range) throw new MusterError('invalid', `${cidr} is not an IPv4 range. Write it like 10.0.0.0/16.`);
  return range;
}
