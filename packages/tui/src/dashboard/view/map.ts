import { type Node, stateTones, type Tone } from '@muster/core';
import { layoutOf, type MapLayout, mapLayoutOf, pageOf } from '../state/layout.ts';
import { selected } from '../state/rows.ts';
import type { State } from '../state/state.ts';
import { isWrong, type NodeItem } from '../state/tree.ts';
import { fitName, gap, pane, textWidth } from './canvas.ts';
import { badge, piece, type Piece, type Row, shownState, symbols } from './theme.ts';
import { fleetTitle, noMatch, summary } from './tree.ts';

function toneOf(node: Node): Tone {
  return node.stray ? 'bad' : stateTones[node.state];
}

export function mapPane(state: State): Row[] {
  const { width, height } = layoutOf(state);
  const layout = mapLayoutOf(state);
  const page = pageOf(state);
  const longest = layout.blocks.reduce(
    (most, { pool }) => Math.max(most, textWidth(`${pool.cluster}/${pool.name}`)),
    0,
  );
  const nameWidth = Math.min(longest, Math.floor(width / 2));
  const empty = state.filter === '' ? [[], [piece('  There are no nodes.', 'faint')]] : noMatch(state);
  const lines =
    layout.blocks.length === 0
      ? empty
      : Array.from({ length: page }, (_, index) => mapLine(state, layout, state.top + index, nameWidth));
  const item = selected(state);
  const caption =
    item?.kind === 'node'
      ? [
          piece(`${item.cluster}/${item.node.name}  `, 'strong'),
          badge(shownState(item.node)),
          piece(`  ${[item.node.size, item.node.privateIp, item.node.reason].filter(Boolean).join('  ')}`, 'faint'),
        ]
      : [];
  const legend = (['running', 'pending', 'stopping', 'stopped', 'failed', 'missing', 'stray'] as const).flatMap(
    (name, index) => [gap(Math.min(index, 1) * 2), badge(name)],
  );
  return pane({ width, height, ...fleetTitle(state, 'Map'), foot: legend }, [...lines, caption]);
}

function mapLine(state: State, { blocks, across, density }: MapLayout, line: number, nameWidth: number): Row {
  const block = blocks.findLast((candidate) => candidate.line <= line);
  if (!block) return [];
  const { pool } = block;
  if (line === block.line)
    return [...fitName([piece(`${pool.cluster}/${pool.name}`, 'strong')], nameWidth), gap(2), ...summary(pool.tally)];

  const start = (line - block.line - 1) * across * (density === 'halves' ? 2 : 1);
  return pool.children.slice(start, start + across).flatMap((item, column): Piece[] => {
    if (density !== 'halves') return [symbolOf(state, item), gap(density === 'spaced' ? 1 : 0)];
    // Two nodes share a character, unless one of them must be told by more than its colour.
    const pair = [item, ...pool.children.slice(start + across + column, start + across + column + 1)];
    const notable =
      pair.find(({ key }) => key === state.cursor) ??
      pair.find(({ key, node }) => isWrong(node) || state.marks.has(key));
    return [
      notable
        ? symbolOf(state, notable)
        : { text: '▀', tone: toneOf(item.node), under: pair[1] && toneOf(pair[1].node) },
    ];
  });
}

function symbolOf({ marks, cursor, look }: State, { key, node }: NodeItem): Piece {
  const tone = marks.has(key) ? 'accent' : key === cursor ? 'plain' : toneOf(node);
  const text = marks.has(key) && !look.colour ? '▪' : symbols[shownState(node)];
  return { text, tone, inverse: key === cursor };
}
