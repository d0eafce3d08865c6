import { MusterError } from '../base/errors.ts';
import type { Session } from '../session.ts';
import type { Result } from './command.ts';
import { parseCommand } from './parse.ts';
import { splitWords } from './split-words.ts';
import { commands } from './table.ts';

/** What the table's handler makes of a command line that Muster wrote itself. */
export async function answerLine(session: Session, line: string): Promise<Result> {
  const invocation = parseCommand({ program: 'muster', commands, flags: [] }, splitWords(line));
  if (invocation.kind !== 'run') throw new MusterError('internal', `${line} is not a command.`);
  return (await invocation.command.load())(session, invocation.input);
}
