import { Box } from 'ink';
import type { ReactElement } from 'react';
import { Spans } from './spans.tsx';
import type { StyledLine } from './theme.ts';

/** Text at the left and at the right. The left is shortened first. */
export function SplitRow({ left, right }: { left: StyledLine; right: StyledLine }): ReactElement {
  return (
    <Box flexGrow={1}>
      <Box flexGrow={1} flexBasis={0}>
        <Spans spans={left} />
      </Box>
      <Spans spans={right} />
    </Box>
  );
}
