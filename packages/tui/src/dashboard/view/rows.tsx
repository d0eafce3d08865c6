import { Box, type DOMElement, measureElement, renderToString } from 'ink';
import { Children, createContext, type ReactElement, type ReactNode, use, useLayoutEffect, useRef } from 'react';
import type { Size } from '../state/state.ts';
import { renderRow } from './row-cache.tsx';

// Ink composes every cell of whatever it renders, which for a whole screen takes longer than a key may. So it first
// lays out the screen as empty boxes, and then renders each box's rows one by one, through a cache.

interface Block {
  y: number;
  width: number;
  height: number;
  rows: ReactNode[];
  filler: ReactNode;
}

const BlocksContext = createContext<Block[]>([]);

interface Props {
  /** By default it is as wide as its parent, and as high as its rows. */
  width?: number;
  height?: number;
  /** One element for each line. It is cached by its props, which must be plain data. */
  children?: ReactNode;
  /** For each line that is left over. */
  filler?: ReactNode;
}

/** A box of rows. All that is on screen is in one of these, and they leave no gaps between them. */
export function Rows({ children, filler = null, width, height }: Props): ReactElement {
  const blocks = use(BlocksContext);
  const box = useRef<DOMElement>(null);
  const rows = Children.toArray(children);
  useLayoutEffect(() => {
    if (box.current) blocks.push({ ...measureElement(box.current), rows, filler });
  });
  return <Box ref={box} flexShrink={0} width={width} height={height ?? rows.length} />;
}

/** The lines of a view that is made of `Rows`. */
export function renderLines(view: ReactElement, size: Size, colour: boolean): string[] {
  const blocks: Block[] = [];
  renderToString(
    <BlocksContext value={blocks}>
      {/* Out of the flow, so that this pass has no cells to compose. */}
      <Box position="absolute" flexDirection="column" width={size.columns} height={size.rows}>
        {view}
      </Box>
    </BlocksContext>,
    { columns: size.columns },
  );
  const lines = Array.from({ length: size.rows }, () => '');
  // Effects run in the order of the tree, and so from left to right.
  for (const { y, width, height, rows, filler } of blocks) {
    const rest = rows.length < height ? renderRow(filler, width, colour) : '';
    for (let index = 0; index < height && y + index < size.rows; index++)
      lines[y + index] += index < rows.length ? renderRow(rows[index], width, colour) : rest;
  }
  return lines;
}
