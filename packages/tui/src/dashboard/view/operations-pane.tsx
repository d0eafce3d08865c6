import { Box } from 'ink';
import type { ReactElement } from 'react';
import { selectedOperation } from '../state/actions.ts';
import { layoutOf } from '../state/layout.ts';
import type { State } from '../state/state.ts';
import { Cell } from './cells.tsx';
import { Highlight } from './highlight.tsx';
import { operationDetails } from './operation-details.tsx';
import { NoOperations, OperationRow, summaryOf } from './operation-row.tsx';
import { Pane } from './pane.tsx';
import { Spans } from './spans.tsx';
import { SplitRow } from './split-row.tsx';
import { styled } from './theme.ts';

/** The list of operations, and under it the selected one in full. */
export function OperationsPane({ state }: { state: State }): ReactElement {
  const { operations, now } = state;
  const { width, height } = layoutOf(state);
  const inner = width - 4;
  const listHeight = Math.max(4, Math.min(operations.length + 3, Math.floor(height * 0.45)));
  const current = selectedOperation(state);
  const at = operations.findIndex((operation) => operation === current);
  const page = listHeight - 3;
  const top = Math.floor(Math.max(0, at) / page) * page;

  // The table is no wider than its commands need, so that the eye can follow a row. A narrow one keeps the gist.
  const table = Math.min(
    inner,
    operations.reduce((most, { command }) => Math.max(most, command.length + 56), 96),
  );
  const isBrief = inner < 70;
  const heading = isBrief ? (
    <Spans spans={[styled('    COMMAND', 'faint')]} />
  ) : (
    <Box width={table}>
      <SplitRow
        left={[styled('  OP      STATE         COMMAND', 'faint')]}
        right={[styled('BY               STARTED   TOOK', 'faint')]}
      />
    </Box>
  );
  const list = operations.slice(top, top + page).map((operation) => {
    const row = (
      <Box key={operation.id} width={table}>
        <Cell spans={[styled(operation === current ? '›' : '')]} width={2} />
        {!isBrief && <Cell spans={[styled(operation.id, 'faint')]} width={operation.id.length + 2} />}
        <OperationRow {...summaryOf(operation, now)} isBrief={isBrief} />
      </Box>
    );
    return operation === current ? (
      <Highlight key={operation.id} width={inner}>
        {row}
      </Highlight>
    ) : (
      row
    );
  });
  const foot = operations.length > page ? [styled(`${at + 1}/${operations.length}`, 'faint')] : [];
  const rest = height - listHeight;
  return (
    <Box flexDirection="column">
      <Pane width={width} height={listHeight} title={[styled('Operations', 'strong')]} foot={foot}>
        {operations.length > 0 ? heading : <NoOperations />}
        {list}
      </Pane>
      <Pane
        width={width}
        height={rest}
        title={current && [styled(current.command, 'strong')]}
        foot={current && [styled('enter', 'accent'), styled(' full log')]}
      >
        {current && operationDetails(current, inner, rest - 2)}
      </Pane>
    </Box>
  );
}
