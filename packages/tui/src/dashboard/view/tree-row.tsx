import { volumeTones } from '@muster/core';
import type { ReactElement } from 'react';
import type { State } from '../state/state.ts';
import { type CloudItem, isBranch, isWrong, type TreeItem } from '../state/tree.ts';
import { minuteOf } from './ages.ts';
import { type CellProps, CellRow, nameCells } from './cells.tsx';
import { leaseInBrief } from './lease.ts';
import { type Columns, nodeCells } from './node-cells.ts';
import { rateInBrief } from './rates.ts';
import { describeJobs, health, summary } from './summaries.ts';
import { highlighted, plainText, widthOf } from './text.ts';
import { badge, differsMark, type Shade, shownState, styled, type StyledLine } from './theme.ts';
import { tunnelsInBrief } from './tunnels.ts';
import { useCells, useOf } from './use.ts';

const indents = { cloud: 0, cluster: 1, pool: 2, node: 5, volume: 7, filesystem: 4 };

export const stateWidth = 13;

interface Options {
  width: number;
  nameWidth: number;
  columns: Columns;
  isCursor: boolean;
  /** Its cloud has not answered, so what it shows may be out of date. */
  isStale: boolean;
}

/** A cloud, cluster, pool, node, volume or file system in the tree. */
export function treeRow(state: State, item: TreeItem, options: Options): ReactElement {
  const { width, nameWidth, columns, isCursor, isStale } = options;
  const use = useOf(state, item);
  const figures = item.kind === 'pool' && use.figures ? columns.use.flatMap((column) => useCells(use, column)) : [];
  const room = figures.length > 0 ? columns.factsWidth : width - nameWidth - stateWidth;
  const [status, rest] = describe(state, item, room);
  const cells = [
    ...nameCells(labelOf(state, item, isCursor), nameWidth - 1),
    { spans: status, width: stateWidth },
    ...(item.kind === 'node'
      ? nodeCells(item.node, use, minuteOf(state.now), columns)
      : [{ spans: rest, width: room }]),
    ...(figures.length > 0 ? [...figures, { spans: [], width: columns.rest }] : []),
  ].filter((cell) => cell.width > 0);
  const restyle = ({ spans, width }: CellProps): StyledLine =>
    isCursor ? highlighted(spans, width) : isStale ? [styled(plainText(spans), 'faint')] : spans;
  return <CellRow key={item.key} cells={cells.map((cell) => ({ ...cell, spans: restyle(cell) }))} />;
}

function nameOf(item: TreeItem): string {
  if (item.kind === 'volume') return item.volume.name;
  return item.kind === 'node' ? item.node.name : item.kind === 'pool' ? item.name : item.summary.name;
}

function toneOf(item: TreeItem): Shade {
  if (item.kind === 'node') return item.node.problem || isWrong(item.node) ? 'bad' : 'plain';
  return item.kind === 'pool' || item.kind === 'volume' ? 'plain' : 'strong';
}

/** A row's name column: the cursor, the mark, the indent, the fold and the name. */
function labelOf({ filter, folded, marks }: State, item: TreeItem, isCursor: boolean): StyledLine {
  const isFolded = filter === '' && folded.has(item.key);
  const fold = !isBranch(item) ? '' : isFolded ? '▸ ' : '▾ ';
  const isMarked = marks.has(item.key);
  return [
    styled(isCursor ? '›' : ' '),
    isMarked ? styled('▪', 'accent') : styled(' '),
    styled(
      `${' '.repeat(indents[item.kind === 'volume' && 'mount' in item.volume ? 'filesystem' : item.kind])}${fold}`,
      fold ? 'faint' : 'plain',
    ),
    styled(nameOf(item), isMarked ? 'accent' : toneOf(item)),
  ];
}

/** A row's state column, and the text that follows it. A node has cells there instead. */
function describe(state: State, item: TreeItem, room: number): [StyledLine, StyledLine] {
  switch (item.kind) {
    case 'cloud':
      return describeCloud(item);
    case 'cluster': {
      const { kind, state: clusterState, reason } = item.summary;
      const tone = clusterState === 'failed' || clusterState === 'degraded' ? 'bad' : 'faint';
      const facts = [
        ...(kind === 'stack' && item.tally.total === 0
          ? [styled('no machines', 'faint')]
          : summary(item.tally, clusterState !== 'unknown')),
        styled(kind === 'stack' ? '  stack' : '', 'faint'),
        ...leaseInBrief(item.summary.lease, state.now),
        styled(reason ? `  ${reason}` : '', tone),
        styled(item.tally.unhealthy > 0 ? `  ${item.tally.unhealthy} unhealthy` : '', 'bad'),
        ...tunnelsInBrief(state, item.cluster),
      ];
      const priced = [...facts, ...rateInBrief(item.summary, room - widthOf(facts))];
      const jobs = describeJobs(state.use.get(item.key));
      const fits = jobs !== null && widthOf([...priced, jobs]) + 8 <= room;
      return [[badge(clusterState)], fits ? [...priced, styled(`  jobs: ${jobs.text}`, 'faint')] : priced];
    }
    case 'pool': {
      const { steps } = state;
      const delta = steps?.cluster === item.cluster ? steps.deltas.get(item.name) : undefined;
      const count = item.spec?.count ?? 0;
      const known = item.children[0]?.node.state !== 'unknown';
      const bounds = item.spec?.autoscale ? [styled(`  auto ${item.spec.min}-${item.spec.max}`, 'faint')] : [];
      return [delta ? [styled(`${count} → ${count + delta}`, 'accent')] : bounds, summary(item.tally, known, room)];
    }
    case 'volume': {
      const { volume } = item;
      const place = 'mount' in volume ? volume.mount : volume.device;
      const facts = [volume.type, place, volume.readOnly && 'read-only'].filter(Boolean).join('  ');
      return [
        volume.state ? [styled(`  ${volume.state}`, volumeTones[volume.state])] : [],
        [styled(volume.sizeGb === null ? '' : `${volume.sizeGb} GB  `), styled(facts, 'faint')],
      ];
    }
    case 'node': {
      const { node } = item;
      if (node.state === 'missing') return [[badge(shownState(node))], []];
      return [[badge(shownState(node)), styled(node.outdated.length > 0 ? ` ${differsMark}` : '', 'busy')], []];
    }
  }
}

function describeCloud({ summary: cloud, tally }: CloudItem): [StyledLine, StyledLine] {
  const [fault] = cloud.faults;
  if (fault) return [[...health(cloud), styled(' failing', 'bad')], [styled(fault.message, 'bad')]];
  const status = [...health(cloud), styled(` ${cloud.provider}`, 'faint')];
  return [
    status,
    [
      ...(tally.total > 0 ? summary(tally, cloud.asOf !== null) : [styled('no nodes', 'faint')]),
      styled(`  ${cloud.place}`, 'faint'),
    ],
  ];
}
