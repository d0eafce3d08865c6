import ipaddr from 'ipaddr.js';

/** An IPv4 range: its first address as a number, and its prefix length. */
export interface Cidr {
  first: number;
  bits: number;
}

/** Reads `10.0.0.0/16`, clearing any host bits. Null if the text is no IPv4 range. */
export function parseCidr(text: string): Cidr | null {
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(text)) return null;
  const first = ipaddr.IPv4.networkAddressFromCIDR(text).octets.reduce((sum, octet) => sum * 256 + octet, 0);
  return { first, bits: ipaddr.IPv4.parseCIDR(text)[1] };
}

export function formatAddress(address: number): string {
  return `${address >>> 24}.${(address >>> 16) & 255}.${(address >>> 8) & 255}.${address & 255}`;
}

export function formatCidr(range: Cidr): string {
  return `${formatAddress(range.first)}/${range.bits}`;
}

export function sizeOf(range: Cidr): number {
  return 2 ** (32 - range.bits);
}

export function contains(outer: Cidr, inner: Cidr): boolean {
  return inner.first >= outer.first && inner.first + sizeOf(inner) <= outer.first + sizeOf(outer);
}

/** Of two ranges as text. Ranges never overlap in part: one holds the other. */
export function overlap(one: string, other: string): boolean {
  const [a, b] = [parseCidr(one), parseCidr(other)];
  return a !== null && b !== null && (contains(a, b) || contains(b, a));
}

/** How many nodes fit. AWS and Azure each reserve five addresses of a subnet, and no cloud more. */
export function roomIn(subnet: Cidr): number {
  return Math.max(0, sizeOf(subnet) - 5);
}
