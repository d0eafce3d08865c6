import { Box, Text, useApp, useInput, usePaste } from 'ink';
import { memo, type ReactElement, useEffect } from 'react';
import { toMessages } from './input.ts';
import type { Message } from './state/state.ts';

export type Suspend = ReturnType<typeof useApp>['suspendTerminal'];

interface Props {
  lines: string[];
  dispatch: (message: Message) => void;
  /** Is handed Ink's way of giving the terminal back for a while. */
  onReady: (suspend: Suspend) => void;
}

const ScreenLine = memo(({ text }: { text: string }) => <Text wrap="truncate">{text}</Text>);

export function App({ lines, dispatch, onReady }: Props): ReactElement {
  const { suspendTerminal } = useApp();
  useEffect(() => onReady(suspendTerminal), [onReady, suspendTerminal]);
  useInput((input, key) => toMessages(input, key).forEach(dispatch));
  usePaste((text) => dispatch({ type: 'text', text, pasted: true }));
  return (
    <Box flexDirection="column">
      {lines.map((text, index) => (
        <ScreenLine key={index} text={text} />
      ))}
    </Box>
  );
}
