import { createInterface } from 'node:readline';
import { printable } from '@muster/core';

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** A yes or no, or a name that must be typed. */
export type Question = string | { name: string };

/** Anything but a yes or the name is a no, the end of input too. */
export async function confirm(question: Question): Promise<boolean> {
  const isPlain = typeof question === 'string';
  process.stderr.write(
    isPlain ? `\n${question} [y/N] ` : `\nThis erases data. Type ${printable(question.name)} to go ahead: `,
  );
  // Left to the terminal's own line editing, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false });
  for await (const answer of lines) return isPlain ? /^y(es)?$/i.test(answer.trim()) : answer.trim() === question.name;
  return false;
}
