import { createInterface } from 'node:readline';

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Anything but a yes is a no, the end of input too. */
export async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`\n${question} [y/N] `);
  // Left to the terminal's own line editing, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false });
  for await (const answer of lines) return /^y(es)?$/i.test(answer.trim());
  return false;
}
