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
  const reserve = (zone: string, side: PlannedSubnet['side'], addresses: number): string => {
    let draft = drafts.find((other) => other.zone === zone && other.side === side);
    if (!draft) {
      draft = { name: nextSubnetName(drafts, side), zone, side, range: { ...main }, addresses: 0 };
      drafts.push(draft);
    }
    draft.addresses += addresses;
    return draft.name;
  };

  reserve(mainZone, nat ? 'private' : 'public', 0);
  // The NAT gateway stands in the first public subnet, and takes an address there.
  if (nat) reserve(mainZone, 'public', 1);
  const homes = new Map<string, string>();
  for (const pool of pools) {
    homes.set(pool.name, reserve(pool.zone ?? mainZone, nat && !pool.publicIp ? 'private' : 'public', pool.count));
  }
  if (!allocateRanges(drafts.slice(1), rangeOf(network.cidr), main)) return null;
  return {
    subnets: drafts.map(({ name, zone, side, range }) => ({ name, zone, side, cidr: formatCidr(range) })),
    homes,
  };
}

export function nextSubnetName(others: readonly Pick<PlannedSubnet, 'side'>[], side: PlannedSubnet['side']): string {
  return `${side === 'public' ? 'Public' : 'Private'}Subnet${others.filter((other) => other.side === side).length + 1}`;
}

/** Gives each subnet as many addresses as the main subnet has, or else as much as will fit, so that its pools can grow. */
function allocateRanges(drafts: SubnetDraft[], whole: Cidr, main: Cidr): boolean {
  const largestFirst = (): SubnetDraft[] =>
    drafts.toSorted((a, b) => a.range.bits - b.range.bits || a.addresses - b.addresses);
  while (drafts.reduce((sum, draft) => sum + sizeOf(draft.range), sizeOf(main)) > sizeOf(whole)) {
    const withRoom = largestFirst().find(
      ({ range, addresses }) => range.bits < smallestPrefix && roomIn({ ...range, bits: range.bits + 1 }) >= addresses,
    );
    if (!withRoom) return false;
    withRoom.range.bits++;
  }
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
