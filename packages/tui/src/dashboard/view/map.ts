import { type Node, stateTones, type Tone } from '@muster/core';
import { layoutOf, type MapLayout, mapLayoutOf, pageOf } from '../state/layout.ts';
import { selected } from '../state/rows.ts';
import type { State } from '../state/state.ts';
import type { NodeItem } from '../state/tree.ts';
import { gap, pane } from './canvas.ts';
import { badge, piece, type Piece, type Row, shownState, symbols } from './theme.ts';
import { fleetTitle, summary } from './tree.ts';

function toneOf(node: Node): Tone {
  return node.stray ? 'bad' : stateTones[node.state];
}

export function mapPane(state: State): Row[] {
  const { width, height } = layoutOf(state);
  const layout = mapLayoutOf(state);
  const page = pageOf(state);
  const lines = Array.from({ length: page }, (_, index) => mapLine(state, layout, state.top + index));
  const item = selected(state);
  const caption =
    item?.kind === 'node'
      ? [
          piece(`${item.cluster}/${item.node.name}  `, 'strong'),
          badge(shownState(item.node)),
          piece(`  ${[item.node.size, item.node.privateIp, item.node.reason].filter(Boolean).join('  ')}`, 'faint'),
        ]
      : [];
  const legend = (['running', 'pending', 'stopping', 'stopped', 'failed', 'missing'] as const).flatMap(
    (name, index) => [gap(Math.min(index, 1) * 2), badge(name)],
  );
  return pane({ width, height, ...fleetTitle(state, 'Map'), foot: legend }, [...lines, caption]);
}

function mapLine(state: State, { blocks, across, density }: MapLayout, line: number): Row {
  const block = blocks.findLast((candidate) => candidate.line <= line);
  if (!block) return [];
  const { pool } = block;
  if (line === block.line) return [piece(`${pool.cluster}/${pool.name}  `, 'strong'), ...summary(pool.tally)];

  const start = (line - block.line - 1) * across * (density === 'halves' ? 2 : 1);
  return pool.children.slice(start, start + across).flatMap((item, column): Piece[] => {
    const isCursor = item.key === state.cursor;
    const below = density === 'halves' ? pool.children[start + across + column] : undefined;
    if (below && !isCursor && below.key !== state.cursor)
      return [{ text: '▀', tone: shadeOf(state, item), under: toneOf(below.node) }];
    const shown = below?.key === state.cursor ? below : item;
    if (density === 'halves' && !below && !isCursor) return [{ text: '▀', tone: shadeOf(state, item) }];
    const cell = {
      text: symbols[shownState(shown.node)],
      tone: shadeOf(state, shown),
      inverse: shown.key === state.cursor,
    };
    return density === 'spaced' ? [cell, { ...cell, text: ' ', inverse: false }] : [cell];
  });
}

function shadeOf({ marks }: State, { key, node }: NodeItem): Piece['tone'] {
  return marks.has(key) ? 'accent' : toneOf(node);
}
