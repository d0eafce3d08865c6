import { contains, formatCidr, roomIn, sizeOf, type Cidr } from '../../../base/cidr.ts';
import { rangeOf } from '../../../cloud/addresses.ts';
import type { PlannedSubnet } from '../details.ts';
import { nextSubnetName, smallestPrefix } from '../network/layout.ts';

export interface SubnetNeed extends Pick<PlannedSubnet, 'zone' | 'side'> {
  addresses: number;
}

/** The subnets, and after them one for each zone and side that has none, as large as the first where there is room. */
export function addSubnets(
  cidr: string,
  subnets: readonly PlannedSubnet[],
  needs: readonly SubnetNeed[],
): PlannedSubnet[] | null {
  const drafts: SubnetNeed[] = [];
  for (const { zone, side, addresses } of needs) {
    const isThere = (other: Pick<PlannedSubnet, 'zone' | 'side'>): boolean =>
      other.zone === zone && other.side === side;
    const draft = drafts.find(isThere);
    if (draft) draft.addresses += addresses;
    else if (!subnets.some(isThere)) drafts.push({ zone, side, addresses });
  }
  drafts.sort((a, b) => b.addresses - a.addresses);
  for (let bits = rangeOf(subnets[0]?.cidr ?? cidr).bits; bits <= smallestPrefix; bits++) {
    const all = [...subnets];
    for (const { zone, side, addresses } of drafts) {
      const range = firstGap(rangeOf(cidr), all, prefixFor(addresses, bits));
      if (range) all.push({ name: nextSubnetName(all, side), zone, side, cidr: formatCidr(range) });
    }
    if (all.length === subnets.length + drafts.length) return all;
  }
  return null;
}

function prefixFor(addresses: number, bits: number): number {
  return bits === 0 || roomIn({ first: 0, bits }) >= addresses ? bits : prefixFor(addresses, bits - 1);
}

function firstGap(whole: Cidr, subnets: readonly PlannedSubnet[], bits: number): Cidr | null {
  const taken = subnets.map(({ cidr }) => rangeOf(cidr));
  for (const range = { first: whole.first, bits }; contains(whole, range); range.first += sizeOf(range)) {
    if (!taken.some((other) => contains(other, range) || contains(range, other))) return range;
  }
  return null;
}
