import { setImmediate } from 'node:timers/promises';
import { messageOf, printable, type TerminalProgram } from '@muster/core';
import { runInForeground } from '../foreground.ts';
import type { Message } from './state/state.ts';

/** OpenSSH's code for a failure of its own. Any other is that of the last command in the shell. */
const connectionFailed = 255;

/** Runs a program on the terminal that the dashboard has given up, and says how it went. */
export async function runProgram(program: TerminalProgram, warnings: readonly string[]): Promise<Message> {
  for (const warning of warnings) process.stderr.write(`${printable(warning)}\n`);
  // Node would go on reading, and take keys that are meant for the program. It stops only when a flowing stream is
  // paused, and a stream can flow only a tick after Ink has stopped listening.
  await setImmediate();
  process.stdin.resume().pause();
  try {
    const { code, explanation, lastWords } = await runInForeground(program, process.stdout);
    const ending = code === 0 ? `Back from ${program.file}.` : `${program.file} ended with ${code}.`;
    if (code !== connectionFailed) return { type: 'notice', text: ending, tone: 'plain' };
    return { type: 'notice', text: explanation ?? printable(lastWords || ending), tone: 'bad' };
  } catch (error) {
    return { type: 'notice', text: messageOf(error), tone: 'bad' };
  }
}
