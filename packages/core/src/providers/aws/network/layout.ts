import { type Cidr, formatCidr, roomIn, sizeOf } from '../../../base/cidr.ts';
import { plural } from '../../../base/wording.ts';
import { rangeOf } from '../../../cloud/addresses.ts';
import type { Network, Pool } from '../../../model/template.ts';
import type { PlannedSubnet } from '../details.ts';

export type OwnNetwork = Extract<Network, { kind: 'own' }>;

export const largestPrefix = 16;
export const smallestPrefix = 28;

export interface SubnetLayout {
  /** The template's own `subnet` comes first. */
  subnets: PlannedSubnet[];
  /** The name of each pool's subnet. */
  homes: Map<string, string>;
}

interface SubnetDraft extends Omit<PlannedSubnet, 'cidr'> {
  range: Cidr;
  addresses: number;
  /** How many its pools may grow to. */
  wish: number;
}

export function needsNat(network: OwnNetwork, pools: readonly Pool[]): boolean {
  return network.nat && pools.some((pool) => !pool.publicIp);
}

/** The pools on the main subnet's side of the NAT gateway, if there is one. */
function mainPools(network: OwnNetwork, pools: readonly Pool[]): readonly Pool[] {
  return needsNat(network, pools) ? pools.filter((pool) => !pool.publicIp) : pools;
}

/** The zone that needs the fewest subnets, and whether the main subnet would stand empty in any other. */
export function favouredZone(network: OwnNetwork, pools: readonly Pool[]): { zone: string | null; fixed: boolean } {
  const main = mainPools(network, pools);
  const zoned = [...main.toSorted((a, b) => b.count - a.count), ...pools].find((pool) => pool.zone !== null);
  return { zone: zoned?.zone ?? null, fixed: main.length > 0 && main.every((pool) => pool.zone !== null) };
}

/** One subnet for each zone and side in use. Null if the rest of `cidr` cannot hold those beyond the main one. */
export function layOut(network: OwnNetwork, pools: readonly Pool[], mainZone: string): SubnetLayout | null {
  const nat = needsNat(network, pools);
  const main = rangeOf(network.subnet);
  const drafts: SubnetDraft[] = [];
  const reserve = (zone: string, side: PlannedSubnet['side'], addresses: number, most = 0): string => {
    let draft = drafts.find((other) => other.zone === zone && other.side === side);
    if (!draft) {
      draft = { name: nextSubnetName(drafts, side), zone, side, range: { ...main }, addresses: 0, wish: 0 };
      drafts.push(draft);
    }
    draft.addresses += addresses;
    draft.wish += Math.max(addresses, most);
    return draft.name;
  };

  reserve(mainZone, nat ? 'private' : 'public', 0);
  // The NAT gateway stands in the first public subnet, and takes an address there.
  if (nat) reserve(mainZone, 'public', 1);
  const homes = new Map<string, string>();
  for (const pool of pools) {
    homes.set(
      pool.name,
      reserve(pool.zone ?? mainZone, nat && !pool.publicIp ? 'private' : 'public', pool.count, pool.max ?? 0),
    );
  }
  if (!allocateRanges(drafts.slice(1), rangeOf(network.cidr), main)) return null;
  return {
    subnets: drafts.map(({ name, zone, side, range }) => ({ name, zone, side, cidr: formatCidr(range) })),
    homes,
  };
}

export function nextSubnetName(
  others: readonly Pick<PlannedSubnet, 'name' | 'side'>[],
  side: PlannedSubnet['side'],
): string {
  const numbers = others.map((other) => (other.side === side ? Number(/\d+$/.exec(other.name)?.[0]) : 0));
  return `${side === 'public' ? 'Public' : 'Private'}Subnet${Math.max(0, ...numbers) + 1}`;
}

/** The prefix length of a subnet beside the main one: a sixteenth of the network or a /24, and no larger than the main one. */
export function usualPrefix(whole: Cidr, main: Cidr): number {
  return Math.max(main.bits, Math.min(whole.bits + 4, 24));
}

/** `bits`, or the longest shorter prefix that holds so many nodes. */
export function prefixFor(addresses: number, bits: number): number {
  return bits === 0 || roomIn({ first: 0, bits }) >= addresses ? bits : prefixFor(addresses, bits - 1);
}

/** Gives each subnet room for its pools to grow, and leaves half of the rest for later zones where it can. */
function allocateRanges(drafts: SubnetDraft[], whole: Cidr, main: Cidr): boolean {
  const largestFirst = (): SubnetDraft[] =>
    drafts.toSorted((a, b) => a.range.bits - b.range.bits || a.addresses - b.addresses);
  const shrinkTo = (total: number, floor: 'wish' | 'addresses'): boolean => {
    while (drafts.reduce((sum, draft) => sum + sizeOf(draft.range), 0) > total) {
      const withRoom = largestFirst().find(
        ({ range, [floor]: least }) =>
          range.bits < smallestPrefix && roomIn({ ...range, bits: range.bits + 1 }) >= least,
      );
      if (!withRoom) return false;
      withRoom.range.bits++;
    }
    return true;
  };
  for (const { range, wish } of drafts) range.bits = Math.max(main.bits, prefixFor(wish, usualPrefix(whole, main)));
  const rest = sizeOf(whole) - sizeOf(main);
  if (!shrinkTo(rest / 2, 'wish') && !shrinkTo(rest, 'addresses')) return false;
  // Powers of two, laid largest first, stay aligned and leave no gaps.
  let next = whole.first;
  for (const { range } of largestFirst()) {
    if (next === main.first) next += sizeOf(main);
    range.first = next;
    next += sizeOf(range);
  }
  return true;
}

export function explainNoRoom(network: OwnNetwork, pools: readonly Pool[]): string {
  const zones = new Set(pools.flatMap((pool) => pool.zone ?? [])).size;
  const needs = [
    ...(needsNat(network, pools) ? ['a public subnet for the NAT gateway'] : []),
    ...(zones > 0 ? [`subnets for the pools' ${plural(zones, 'zone')}`] : []),
  ];
  return (
    `${network.subnet} leaves no room in ${network.cidr} for ${needs.join(' and ')}. ` +
    `Make subnet smaller or cidr larger${needsNat(network, pools) ? ', or set nat: false' : ''}.`
  );
}
