import {
  describeStackEvent,
  formatNodes,
  type Operation,
  paragraph,
  stateTones,
  type Task,
  timeOfDay,
} from '@muster/core';
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { bar } from '../../bar.ts';
import { CellRow, nameCells } from './cells.tsx';
import { Spans, textRows } from './spans.tsx';
import { wrap } from './text.ts';
import { styled, type StyledLine } from './theme.ts';

function TaskRow({ task, nameWidth, barWidth }: { task: Task; nameWidth: number; barWidth: number }): ReactElement {
  const failed = styled(task.failed > 0 ? `  ${task.failed} failed` : '', 'bad');
  return (
    <Box>
      <CellRow cells={nameCells([styled(task.name)], nameWidth)} />
      <Spans spans={[...bar(task, barWidth, true), styled(` ${task.done}/${task.total}`), failed]} />
    </Box>
  );
}

/** An operation in full: its tasks, what went wrong, and as many of the latest stack events as there is room for. */
export function operationDetails(operation: Operation, width: number, height: number): ReactElement[] {
  const { tasks, failures, warnings, message, stackEvents, state, reason } = operation;
  const nameWidth = Math.min(Math.max(14, width - 32), Math.max(0, ...tasks.map(({ name }) => name.length)));
  const barWidth = Math.max(5, Math.min(30, width - nameWidth - 22));
  const wrapped = (lines: StyledLine[]): ReactElement[] => textRows(lines.flatMap((line) => wrap(line, width)));
  const rows = [
    ...wrapped(reason === null ? [] : paragraph(reason, 'faint')),
    ...tasks.map((task) => <TaskRow key={task.name} task={task} nameWidth={nameWidth} barWidth={barWidth} />),
    ...wrapped([
      ...failures
        .slice(0, height)
        .flatMap((failure) => paragraph(`${formatNodes(failure.nodes)}: ${failure.message}`, 'bad')),
      ...warnings.flatMap((warning) => paragraph(warning, 'busy')),
      // Its own account of the failures has been given just above.
      ...(message === null
        ? []
        : paragraph(message, stateTones[state]).filter(
            (_, index, all) => failures.length === 0 || index === 0 || index === all.length - 1,
          )),
    ]),
  ];
  const room = Math.max(0, height - rows.length);
  const events = stackEvents.slice(Math.max(0, stackEvents.length - room));
  const log = events.map((event) => [styled(`${timeOfDay(event.at)} `, 'faint'), ...describeStackEvent(event)]);
  return [...rows, ...textRows(log)].slice(0, height);
}
