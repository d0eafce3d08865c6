import { Text } from 'ink';
import { createContext, type ReactElement, use } from 'react';
import { plainText } from './text.ts';
import { type StyledLine, type StyledSpan, textPropsOf } from './theme.ts';

/** Whether the terminal is to show colour. */
export const ColourContext = createContext(false);

/** A style that replaces that of every span inside, as on the cursor's row. */
export const StyleOverride = createContext<Omit<StyledSpan, 'text'> | null>(null);

/** One line of text, which ends in an ellipsis if its box is too narrow. */
export function Spans({ spans }: { spans: StyledLine }): ReactElement {
  const colour = use(ColourContext);
  // One `Text` costs Ink half as much as one inside another.
  const style = use(StyleOverride) ?? (spans.length === 1 && spans[0]);
  if (style)
    return (
      <Text wrap="truncate" {...textPropsOf(style, colour)}>
        {plainText(spans)}
      </Text>
    );
  return (
    <Text wrap="truncate">
      {spans.map((span, index) =>
        span.text === '' || (span.tone === 'plain' && !span.inverse && !span.under) ? (
          span.text
        ) : (
          <Text key={index} {...textPropsOf(span, colour)}>
            {span.text}
          </Text>
        ),
      )}
    </Text>
  );
}

export function textRows(lines: StyledLine[]): ReactElement[] {
  return lines.map((line, index) => <Spans key={index} spans={line} />);
}
