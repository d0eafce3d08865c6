import { contains, formatCidr, sizeOf, type Cidr } from '../../../base/cidr.ts';
import { rangeOf } from '../../../cloud/addresses.ts';
import type { PlannedSubnet } from '../details.ts';
import { nextSubnetName, prefixFor, smallestPrefix, usualPrefix } from './layout.ts';

export interface SubnetNeed extends Pick<PlannedSubnet, 'zone' | 'side'> {
  addresses: number;
  /** How many its pool may grow to. */
  wish?: number;
}

/** The subnets, and after them one for each zone and side that has none, of the usual size where that leaves room for more. */
export function addSubnets(
  cidr: string,
  subnets: readonly PlannedSubnet[],
  needs: readonly SubnetNeed[],
): PlannedSubnet[] | null {
  const drafts: Required<SubnetNeed>[] = [];
  for (const { zone, side, addresses, wish = 0 } of needs) {
    const isThere = (other: Pick<PlannedSubnet, 'zone' | 'side'>): boolean =>
      other.zone === zone && other.side === side;
    const draft = drafts.find(isThere);
    if (draft) Object.assign(draft, { addresses: draft.addresses + addresses, wish: draft.wish + wish });
    else if (!subnets.some(isThere)) drafts.push({ zone, side, addresses, wish });
  }
  drafts.sort((a, b) => b.addresses - a.addresses);
  const [whole, main] = [rangeOf(cidr), rangeOf(subnets[0]?.cidr ?? cidr)];
  const free = subnets.reduce((rest, subnet) => rest - sizeOf(rangeOf(subnet.cidr)), sizeOf(whole));
  const halfOfFree = Math.min(smallestPrefix, 33 - Math.floor(Math.log2(free)));
  const usual = Math.max(usualPrefix(whole, main), halfOfFree);
  for (let bits = usual; bits <= smallestPrefix; bits++) {
    const all = [...subnets];
    for (const { zone, side, addresses, wish } of drafts) {
      const roomy = bits === usual ? Math.max(halfOfFree, main.bits, prefixFor(wish, bits)) : bits;
      const range = firstGap(whole, all, prefixFor(addresses, roomy));
      if (range) all.push({ name: nextSubnetName(all, side), zone, side, cidr: formatCidr(range) });
    }
    if (all.length === subnets.length + drafts.length) return all;
  }
  return null;
}

export function explainFullNetwork(cidr: string, zones: readonly string[]): string {
  return (
    `The network's ${cidr} has no room for a subnet in ${zones.join(' and ')}, and a network keeps its ranges. ` +
    'To use more zones, start a new cluster, with a larger network.cidr or a smaller network.subnet if you have set those.'
  );
}

function firstGap(whole: Cidr, subnets: readonly PlannedSubnet[], bits: number): Cidr | null {
  const taken = subnets.map(({ cidr }) => rangeOf(cidr));
  for (const range = { first: whole.first, bits }; contains(whole, range); range.first += sizeOf(range)) {
    if (!taken.some((other) => contains(other, range) || contains(range, other))) return range;
  }
  return null;
}
