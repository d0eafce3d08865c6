import type { Shape } from '../../../../model/policy.ts';
import type { Work } from '../../../../schedulers/contract.ts';
import { type Bin, fill, fits, BinIndex, slack } from './bin-index.ts';

// Places waiting work as a scheduler would: in its order, each piece on the first nodes with room, and then on new ones.

/** A pool that may grow. Packing counts up `added` and `served`, and sets `unserved` and `overBudget`. */
export interface Supply {
  pool: string;
  shape: Shape;
  /** How many more nodes its `max` allows, and how many the budget would if no other pool grew. */
  room: number;
  affordable: number;
  /** Nodes that take no work, whose places will come free. */
  broken: number;
  /** It may grow later, but not now. */
  paused: boolean;
  added: number;
  /** How many copies of work the added nodes are for. */
  served: number;
  /** Work that its nodes could run found no place. */
  unserved: boolean;
  overBudget: boolean;
}

export function newBin({ pool, shape }: Supply): Bin {
  return { pool, shape, free: { ...shape }, empty: true, taken: false };
}

/** `supplies` are in order of preference. */
export function pack(waiting: readonly Work[], bins: readonly Bin[], supplies: readonly Supply[]): void {
  const binIndex = new BinIndex(bins);
  const added = new Map<Bin, Supply>();
  for (const work of waiting) {
    const able = supplies.filter(({ pool, shape }) => work.pools.includes(pool) && fits(work.each, shape));
    const ready = able.filter(({ paused }) => !paused);
    for (let left = work.copies; left > 0;) {
      const found = binIndex.withRoom(work);
      const shares = share(work.nodes - found.length, ready, supplies, ({ room, added }) => room - added);
      if (!shares) {
        leaveWaiting(
          work,
          found,
          work.pools.map((pool) => binIndex.binsOf(pool)),
          able,
          supplies,
        );
        break;
      }
      for (const [supply, count] of shares) {
        for (let made = 0; made < count; made++) {
          const bin = newBin(supply);
          binIndex.add(bin);
          found.push(bin);
          added.set(bin, supply);
        }
        supply.added += count;
      }
      const copies = Math.max(1, ...found.map((bin) => fill(bin, work, work.nodes === 1 ? left : 1)));
      for (const supply of new Set(found.map((bin) => added.get(bin)))) if (supply) supply.served += copies;
      left -= copies;
    }
  }
}

/** The part of the budget's headroom that is left. A node takes at most one part in `affordable`. */
function headroom(supplies: readonly Supply[]): number {
  return supplies.reduce((left, { added, affordable }) => left - (added > 0 ? added / affordable : 0), 1);
}

function withinBudget({ affordable }: Supply, left: number): number {
  return affordable === Infinity ? Infinity : Math.floor(left * affordable + slack);
}

/** How many of `count` new nodes each pool gives, or null if they cannot give them all. */
function share(
  count: number,
  able: readonly Supply[],
  all: readonly Supply[],
  roomIn: (supply: Supply) => number,
): [Supply, number][] | null {
  const shares: [Supply, number][] = [];
  let [lacking, left] = [count, headroom(all)];
  for (const supply of able) {
    const given = Math.min(lacking, roomIn(supply), withinBudget(supply, left));
    if (given <= 0) continue;
    shares.push([supply, given]);
    lacking -= given;
    left -= given / supply.affordable;
  }
  return lacking > 0 ? null : shares;
}

/** Work of several nodes that can run once others have finished keeps those that it has gathered. No more are started for it until then. */
function leaveWaiting(
  work: Work,
  found: readonly Bin[],
  rows: readonly Bin[][],
  able: readonly Supply[],
  all: readonly Supply[],
): void {
  const total = (of: (supply: Supply) => number): number => able.reduce((sum, supply) => sum + of(supply), 0);
  const broken = total((supply) => supply.broken);
  const room = total((supply) => supply.room - supply.added);
  if (work.nodes > rows.reduce((sum, bins) => sum + bins.length, broken + room)) return;
  const left = headroom(all);
  for (const supply of able) {
    supply.unserved = true;
    supply.overBudget ||= withinBudget(supply, left) < Math.min(supply.room - supply.added, work.nodes - found.length);
  }
  if (found.length === 0) return;
  const suited = rows.reduce((sum, bins) => sum + bins.filter(({ shape }) => fits(work.each, shape)).length, broken);
  if (share(work.nodes - suited, able, all, (supply) => supply.room - supply.added))
    for (const bin of found) fill(bin, { ...work, exclusive: bin.empty && !bin.taken }, 1);
}
