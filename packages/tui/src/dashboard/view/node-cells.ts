import { describePublicAddress, formatAge, type Node, shortId } from '@muster/core';
import { isWrong } from '../state/tree.ts';
import { type CellProps, nameCells } from './cells.tsx';
import { widthOf } from './text.ts';
import { styled } from './theme.ts';

interface Column {
  title: string;
  width: number;
  /** The higher, the sooner it gives way. */
  rank: number;
  cell: (node: Node, minute: number) => string | null;
}

const nodeColumns: Column[] = [
  { title: 'SIZE', width: 12, rank: 2, cell: (node) => node.size },
  { title: 'TYPE', width: 14, rank: 6, cell: (node) => node.type },
  { title: 'PRIVATE IP', width: 15, rank: 1, cell: (node) => node.privateIp },
  { title: 'PUBLIC IP', width: 16, rank: 4, cell: describePublicAddress },
  { title: 'ZONE', width: 13, rank: 7, cell: (node) => node.zone },
  { title: 'ID', width: 21, rank: 5, cell: (node) => shortId(node.id) },
  {
    title: 'AGE',
    width: 3,
    rank: 3,
    cell: (node, minute) => (node.createdAt === null ? null : formatAge(minute - node.createdAt)),
  },
];

export function columnsFor(room: number): Column[] {
  let left = room;
  const kept = nodeColumns.toSorted((a, b) => a.rank - b.rank).filter(({ width }) => (left -= width) >= 0);
  return nodeColumns.filter((column) => kept.includes(column));
}

/** What follows a node's state: the columns that fit, and what is wrong with it if there is room. */
export function nodeCells(node: Node, minute: number, room: number): CellProps[] {
  // A missing node has nothing else to show.
  if (node.state === 'missing')
    return [{ spans: [styled(node.reason ?? 'Wanted, but not in the cloud.', 'bad')], width: room }];
  const cells = columnsFor(room).map(({ cell, width }): CellProps => {
    const text = cell(node, minute);
    return { spans: [text === null ? styled('-', 'faint') : styled(text)], width };
  });
  const last = cells.pop()?.spans ?? [];
  const rest = cells.reduce((left, { width }) => left - width, room);
  const differs = node.outdated.length > 0 ? `differs in ${node.outdated.join(', ')}` : '';
  const reason = isWrong(node) ? (node.reason ?? node.state) : differs;
  const note = reason && widthOf(last) + 12 < rest ? [styled(`  ${reason}`, isWrong(node) ? 'bad' : 'busy')] : [];
  return [
    ...cells.flatMap(({ spans, width }) => nameCells(spans, width - 1)),
    { spans: [...last, ...note], width: rest },
  ];
}
