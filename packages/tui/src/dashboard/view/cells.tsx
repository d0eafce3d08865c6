import { Box } from 'ink';
import type { ReactElement } from 'react';
import { Spans } from './spans.tsx';
import { slice, widthOf } from './text.ts';
import type { StyledLine } from './theme.ts';

export interface CellProps {
  spans: StyledLine;
  width: number;
}

export function Cell({ spans, width }: CellProps): ReactElement {
  return (
    <Box width={width} flexShrink={0}>
      <Spans spans={spans} />
    </Box>
  );
}

/** Cells side by side. As a child of `Rows` it is cached cell by cell, so a new row renders only its new cells. */
export function CellRow({ cells }: { cells: CellProps[] }): ReactElement {
  return (
    <Box flexShrink={0}>
      {cells.map((cell, index) => (
        <Cell key={index} {...cell} />
      ))}
    </Box>
  );
}

/** A name and the space after it. A long one loses its middle, since numbered names differ at the end. */
export function nameCells(spans: StyledLine, width: number): CellProps[] {
  const whole = widthOf(spans);
  if (whole <= width) return [{ spans, width: width + 1 }];
  const tail = Math.min(8, Math.floor(width / 3));
  return [
    { spans, width: width - tail },
    { spans: slice(spans, whole - tail, whole), width: tail + 1 },
  ];
}
