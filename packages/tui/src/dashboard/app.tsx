import { useApp, useInput, usePaste, useStdout } from 'ink';
import { type ReactElement, useEffect, useLayoutEffect, useRef } from 'react';
import { toMessages } from './input.ts';
import type { Message } from './state/state.ts';

export type Suspend = ReturnType<typeof useApp>['suspendTerminal'];

export interface Frame {
  lines: string[];
  /** Changes when the terminal no longer shows what was last drawn, as after a resize. */
  epoch: number;
}

interface Props {
  frame: Frame;
  dispatch: (message: Message) => void;
  /** Is handed Ink's way of giving the terminal back for a while. */
  onReady: (suspend: Suspend) => void;
}

export function App({ frame, dispatch, onReady }: Props): ReactElement {
  const { suspendTerminal } = useApp();
  useEffect(() => onReady(suspendTerminal), [onReady, suspendTerminal]);
  useInput((input, key) => toMessages(input, key).forEach(dispatch));
  usePaste((text) => dispatch({ type: 'text', text, pasted: true }));
  return <LineWriter frame={frame} />;
}

// One update for the terminal to show at once, with wrapping off in case it measures a character otherwise. The
// cursor ends at the top, where whatever Ink writes cannot scroll the screen.
const begin = '\u001B[?2026h\u001B[?25l\u001B[?7l';
const end = '\u001B[H\u001B[?7h\u001B[?2026l';

/**
 * Writes the lines that have changed, each over its old self. `<Text>` would have Ink parse and rebuild every cell of
 * the screen for each frame, which on a large terminal takes several times as long as a key may.
 */
function LineWriter({ frame }: { frame: Frame }): null {
  const { stdout } = useStdout();
  const shown = useRef<Frame>(undefined);
  useLayoutEffect(() => {
    const before = shown.current?.epoch === frame.epoch ? shown.current.lines : [];
    const changes = frame.lines
      .map((line, row) => (line === before[row] ? '' : `\u001B[${row + 1};1H${line}`))
      .join('');
    if (changes !== '') stdout.write(begin + changes + end);
    shown.current = frame;
  }, [frame, stdout]);
  return null;
}
