import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Box, Text } from 'ink';
import { createElement } from 'react';
import { CellRow } from './cells.tsx';
import { renderRow } from './row-cache.tsx';
import { Spans } from './spans.tsx';
import { styled } from './theme.ts';

test('a row is rendered once, and again only when its props or its width change', () => {
  let renders = 0;
  const Row = ({ node }: { node: { name: string } }) => createElement(Text, null, `${node.name} ${++renders}`);
  const line = (name: string, width: number) => renderRow(createElement(Row, { node: { name } }), width, true);
  assert.deepEqual(
    [line('a', 4), line('a', 4), line('b', 4), line('a', 5), line('a', 4)],
    ['a 1 ', 'a 1 ', 'b 2 ', 'a 3  ', 'a 1 '],
  );
});

test('props that the cache cannot compare are refused, so that no row goes stale', () => {
  const Row = (_: { marks: Set<string> }) => null;
  assert.throws(() => renderRow(createElement(Row, { marks: new Set(['a']) }), 4, true), /marks is not/);
});

test('a row of cells is the same cell by cell as when Ink renders it whole, and is cut to its width', () => {
  const cells = [
    { spans: [styled('研究室'), styled('!', 'bad')], width: 8 },
    { spans: [styled('compute001')], width: 6 },
  ];
  const row = createElement(CellRow, { cells });
  const line = '研究室\x1b[31m!\x1b[39m compu…  ';
  assert.deepEqual([renderRow(row, 16, true), renderRow(createElement(Box, null, row), 16, true)], [line, line]);
  assert.equal(renderRow(row, 10, true), '研究室\x1b[31m!\x1b[39m c…');
});

test('without colour, reverse video stays and bold stands in for red', () => {
  const row = createElement(Spans, { spans: [styled('a', 'bad'), { ...styled('b', 'good'), inverse: true }] });
  assert.equal(renderRow(row, 2, false), '\x1b[1ma\x1b[22m\x1b[7mb\x1b[27m');
});
