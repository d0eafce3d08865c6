import type { Operation } from '@muster/core';
import { shownTree } from './rows.ts';
import type { State } from './state.ts';
import { type PoolItem, poolsOf } from './tree.ts';

// Where things go. Keys need this as much as drawing does: a page is as long as its pane.

export interface Layout {
  /** The main pane, borders included. */
  width: number;
  height: number;
  /** The column for details and operations. Zero on a narrow screen, where a strip shows what is running instead. */
  side: number;
  strip: Operation[];
  faults: number;
}

export function layoutOf({ size, operations, view, faults }: State): Layout {
  const side = size.columns >= 150 && view !== 'operations' ? Math.min(84, Math.floor(size.columns * 0.33)) : 0;
  const strip =
    side > 0 || view === 'operations'
      ? []
      : operations.filter(({ state }) => state === 'running').slice(0, size.rows >= 30 ? 4 : 2);
  const faultLines = Math.min(faults.length, 2);
  // The header, the status line and the footer take a line each.
  return {
    width: size.columns - side,
    height: size.rows - 3 - strip.length - faultLines,
    side,
    strip,
    faults: faultLines,
  };
}

/** How many rows the tree's pane shows under its headings. */
export function pageOf(state: State): number {
  return Math.max(1, layoutOf(state).height - 3);
}

export interface MapLayout {
  /** `spaced` and `tight` draw a symbol for each node, and `halves` two nodes in one character. */
  density: 'spaced' | 'tight' | 'halves';
  /** Nodes from left to right. */
  across: number;
  /** For each pool: the line of its heading, how many lines of cells follow, and its first node's place among all. */
  blocks: { pool: PoolItem; line: number; lines: number; first: number }[];
  lines: number;
}

export function mapLayoutOf(state: State): MapLayout {
  const pools = poolsOf(shownTree(state)).filter((pool) => pool.children.length > 0);
  const inner = Math.max(2, layoutOf(state).width - 4);
  const lay = (density: MapLayout['density']): MapLayout => {
    const across = density === 'spaced' ? Math.floor(inner / 2) : inner;
    let [line, first] = [0, 0];
    const blocks = pools.map((pool) => {
      const block = {
        pool,
        line,
        first,
        lines: Math.ceil(pool.children.length / across / (density === 'halves' ? 2 : 1)),
      };
      line += block.lines + (density === 'spaced' ? 2 : 1);
      first += pool.children.length;
      return block;
    });
    return { density, across, blocks, lines: line };
  };
  const fits = ({ blocks }: MapLayout): boolean => blocks.every(({ lines }) => lines < pageOf(state));
  const choices = [lay('spaced'), lay('tight')];
  return choices.find(fits) ?? lay(state.look.colour && state.look.unicode ? 'halves' : 'tight');
}

/** The first line on screen, moved as little as will show the lines from `from` to `to`. */
export function scrolled(top: number, from: number, to: number, page: number, lines: number): number {
  return Math.max(0, Math.min(Math.max(top, to - page + 1), from, lines - page));
}
