import { Box, Text } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { StyleOverride } from './spans.tsx';

const inverted = { tone: 'plain', inverse: true } as const;

/** The cursor's row, in reverse video from edge to edge. */
export function Highlight({ width, children }: { width: number; children: ReactNode }): ReactElement {
  return (
    <Box flexDirection="column">
      <Box position="absolute">
        <Text inverse>{' '.repeat(width)}</Text>
      </Box>
      <StyleOverride value={inverted}>{children}</StyleOverride>
    </Box>
  );
}
