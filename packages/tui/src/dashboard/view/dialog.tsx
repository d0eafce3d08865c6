import { stripVTControlCharacters } from 'node:util';
import chalk from 'chalk';
import type { ReactElement } from 'react';
import type { DialogContent } from './dialog-content.ts';
import { Pane } from './pane.tsx';
import { renderLines } from './rows.tsx';
import { textRows } from './spans.tsx';
import { sliceText } from './text.ts';
import { styled } from './theme.ts';

function Dialog({ width, title, tone, rows, foot }: DialogContent): ReactElement {
  return (
    <Pane width={width} height={rows.length + 2} title={[styled(title, 'strong')]} foot={foot} tone={tone}>
      {textRows(rows)}
    </Pane>
  );
}

/** Puts a dialog over the middle of lines that Ink has rendered already, and dims them without rendering them again. */
export function withDialog(lines: string[], columns: number, dialog: DialogContent, colour: boolean): string[] {
  const front = renderLines(<Dialog {...dialog} />, { columns: dialog.width, rows: dialog.rows.length + 2 }, colour);
  const left = Math.floor((columns - dialog.width) / 2);
  const top = Math.max(0, Math.floor((lines.length - front.length) / 2.5));
  return lines.map((line, index) => {
    const text = stripVTControlCharacters(line);
    const middle = front[index - top];
    if (middle === undefined) return chalk.dim(text);
    return chalk.dim(sliceText(text, 0, left)) + middle + chalk.dim(sliceText(text, left + dialog.width, columns));
  });
}
