import { contains, formatCidr, roomIn, sizeOf, type Cidr } from '../../../base/cidr.ts';
import { rangeOf } from '../../../cloud/addresses.ts';
import type { Subnet } from '../details.ts';
import { nextSubnetName, smallestPrefix } from '../network/layout.ts';

export interface Need extends Pick<Subnet, 'zone' | 'side'> {
  addresses: number;
}

/** The subnets, and after them one for each zone and side that has none, as large as the first where there is room. */
export function addSubnets(cidr: string, subnets: readonly Subnet[], needs: readonly Need[]): Subnet[] | null {
  const lots: Need[] = [];
  for (const { zone, side, addresses } of needs) {
    const isThere = (other: Pick<Subnet, 'zone' | 'side'>): boolean => other.zone === zone && other.side === side;
    const lot = lots.find(isThere);
    if (lot) lot.addresses += addresses;
    else if (!subnets.some(isThere)) lots.push({ zone, side, addresses });
  }
  lots.sort((a, b) => b.addresses - a.addresses);
  for (let bits = rangeOf(subnets[0]?.cidr ?? cidr).bits; bits <= smallestPrefix; bits++) {
    const all = [...subnets];
    for (const { zone, side, addresses } of lots) {
      const range = firstGap(rangeOf(cidr), all, prefixFor(addresses, bits));
      if (range) all.push({ name: nextSubnetName(all, side), zone, side, cidr: formatCidr(range) });
    }
    if (all.length === subnets.length + lots.length) return all;
  }
  return null;
}

function prefixFor(addresses: number, bits: number): number {
  return bits === 0 || roomIn({ first: 0, bits }) >= addresses ? bits : prefixFor(addresses, bits - 1);
}

function firstGap(whole: Cidr, subnets: readonly Subnet[], bits: number): Cidr | null {
  const taken = subnets.map(({ cidr }) => rangeOf(cidr));
  for (const range = { first: whole.first, bits }; contains(whole, range); range.first += sizeOf(range)) {
    if (!taken.some((other) => contains(other, range) || contains(range, other))) return range;
  }
  return null;
}
