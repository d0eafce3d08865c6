import { styleText } from 'node:util';
import type { Line, Tone } from '@muster/core';

// Only the terminal's own sixteen colours, which its theme has chosen to suit its background.
const styles: Record<Exclude<Tone, 'plain'>, Parameters<typeof styleText>[0]> = {
  strong: 'bold',
  faint: 'dim',
  good: 'green',
  busy: 'yellow',
  bad: 'red',
};

export function wantsColour(stream: NodeJS.WriteStream, env: NodeJS.ProcessEnv): boolean {
  return stream.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
}

export function hasUnicode(env: NodeJS.ProcessEnv): boolean {
  return /utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || '');
}

export function paint(line: Line, colour: boolean): string {
  return line
    .map(({ text, tone }) =>
      colour && tone !== 'plain' ? styleText(styles[tone], text, { validateStream: false }) : text,
    )
    .join('');
}
