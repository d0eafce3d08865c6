import { type Node, stateTones, type Tone } from '@muster/core';
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { layoutOf, type MapLayout, mapLayoutOf, pageOf } from '../state/layout.ts';
import { selected } from '../state/rows.ts';
import type { State } from '../state/state.ts';
import { isWrong, type NodeItem } from '../state/tree.ts';
import { CellRow, nameCells } from './cells.tsx';
import { Pane } from './pane.tsx';
import { Spans, textRows } from './spans.tsx';
import { fleetTitle, noMatch, summary } from './summaries.ts';
import { gap, textWidth } from './text.ts';
import { badge, styled, type StyledSpan, type StyledLine, shownState, symbols } from './theme.ts';

const longestRun = 16;

function toneOf(node: Node): Tone {
  return node.stray ? 'bad' : stateTones[node.state];
}

export function MapPane({ state }: { state: State }): ReactElement {
  const { width, height } = layoutOf(state);
  const layout = mapLayoutOf(state);
  const page = pageOf(state);
  const longest = layout.blocks.reduce(
    (most, { pool }) => Math.max(most, textWidth(`${pool.cluster}/${pool.name}`)),
    0,
  );
  const nameWidth = Math.min(longest, Math.floor(width / 2));
  const empty = state.filter === '' ? [[], [styled('  There are no nodes.', 'faint')]] : noMatch(state);
  const lines =
    layout.blocks.length === 0
      ? textRows(empty)
      : Array.from({ length: page }, (_, index) => mapRow(state, layout, state.top + index, nameWidth));
  const item = selected(state);
  const caption =
    item?.kind === 'node'
      ? [
          styled(`${item.cluster}/${item.node.name}  `, 'strong'),
          badge(shownState(item.node)),
          styled(`  ${[item.node.size, item.node.privateIp, item.node.reason].filter(Boolean).join('  ')}`, 'faint'),
        ]
      : [];
  const legend = (['running', 'pending', 'stopping', 'stopped', 'failed', 'missing', 'stray'] as const).flatMap(
    (name, index) => [gap(Math.min(index, 1) * 2), badge(name)],
  );
  return (
    <Pane width={width} height={height} {...fleetTitle(state, 'Map')} foot={legend}>
      {lines}
      <Spans spans={caption} />
    </Pane>
  );
}

function mapRow(state: State, { blocks, across, density }: MapLayout, line: number, nameWidth: number): ReactElement {
  const block = blocks.findLast((candidate) => candidate.line <= line);
  if (!block) return <Box key={line} />;
  const { pool } = block;
  if (line === block.line)
    return (
      <Box key={line}>
        <CellRow cells={nameCells([styled(`${pool.cluster}/${pool.name}`, 'strong')], nameWidth)} />
        <Spans spans={[gap(1), ...summary(pool.tally)]} />
      </Box>
    );

  const start = (line - block.line - 1) * across * (density === 'halves' ? 2 : 1);
  const cells = pool.children.slice(start, start + across).flatMap((item, column): StyledSpan[] => {
    if (density === 'tight') return [symbolOf(state, item)];
    if (density === 'spaced') {
      const symbol = symbolOf(state, item);
      return symbol.inverse ? [symbol, gap(1)] : [{ ...symbol, text: `${symbol.text} ` }];
    }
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
  return <CellRow key={line} cells={mergeRuns(cells).map((run) => ({ spans: [run], width: run.text.length }))} />;
}

/** Joins neighbours that are alike, up to a length that keeps the number of different runs small. */
function mergeRuns(cells: StyledLine): StyledLine {
  const runs: StyledLine = [];
  for (const cell of cells) {
    const run = runs.at(-1);
    const isAlike = run?.tone === cell.tone && run.under === cell.under && run.inverse === cell.inverse;
    if (isAlike && run.text.startsWith(cell.text) && run.text.length < longestRun) run.text += cell.text;
    else runs.push({ ...cell });
  }
  return runs;
}

function symbolOf({ marks, cursor, look }: State, { key, node }: NodeItem): StyledSpan {
  const tone = marks.has(key) ? 'accent' : key === cursor ? 'plain' : toneOf(node);
  const text = marks.has(key) && !look.colour ? '▪' : symbols[shownState(node)];
  return { text, tone, inverse: key === cursor };
}
