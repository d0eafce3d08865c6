import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { State } from '../state/state.ts';
import { operationDetails } from './operation-details.tsx';
import { NoOperations, OperationRow, summaryOf } from './operation-row.tsx';
import { Pane } from './pane.tsx';
import { styled } from './theme.ts';

/** What is running, in full, and then the history. */
export function OperationsSidePane({
  state,
  width,
  height,
}: {
  state: State;
  width: number;
  height: number;
}): ReactElement {
  const operations = state.operations
    .slice(0, height)
    .toSorted((a, b) => Number(b.state === 'running') - Number(a.state === 'running'));
  return (
    <Pane width={width} height={height} title={[styled('Operations', 'strong')]}>
      {operations.length === 0 && <NoOperations />}
      {operations.map((operation) => [
        <OperationRow key="summary" {...summaryOf(operation, state.now)} isBrief={width < 76} />,
        operation.state === 'running' &&
          [...operationDetails(operation, width - 6, operation.tasks.length + 5), null].map((row, index) => (
            <Box key={index} paddingLeft={2} flexDirection="column">
              {row}
            </Box>
          )),
      ])}
    </Pane>
  );
}
