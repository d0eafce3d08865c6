import { type Line, printable, textOf } from '@muster/core';
import type { KnownBlock } from '@slack/web-api';

export interface Message {
  /** For notifications, and for clients that show no blocks. */
  text: string;
  blocks?: KnownBlock[];
}

/** Keeps text from making a mention or a link. */
export function escape(text: string): string {
  return printable(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export function section(text: string): KnownBlock {
  return { type: 'section', text: { type: 'mrkdwn', text, verbatim: true } };
}

// A section holds 3,000 characters, of which the fences take eight.
const mostCharacters = 2900;
const mostSections = 8;

/** Lines in a fixed-width font, cut short with a note if there are more than a message should hold. */
export function preformatted(lines: readonly Line[]): KnownBlock[] {
  const parts: string[] = [];
  let shown = 0;
  for (const line of lines) {
    const text = escape(textOf(line).slice(0, mostCharacters / 5)).replaceAll('```', "'''");
    const last = parts.at(-1);
    if (last !== undefined && last.length + text.length < mostCharacters) parts[parts.length - 1] = `${last}\n${text}`;
    else if (parts.length < mostSections) parts.push(text);
    else break;
    shown++;
  }
  const rest =
    shown < lines.length
      ? [section(`${lines.length - shown} more lines are not shown. Name a cluster or a pool to see fewer.`)]
      : [];
  return [...parts.map((part) => section(`\`\`\`\n${part}\n\`\`\``)), ...rest];
}
