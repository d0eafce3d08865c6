import { MusterError } from '../base/errors.ts';
import type { Result } from '../engine/commands/command.ts';
import { parseCommand } from '../engine/commands/parse.ts';
import { splitWords } from '../engine/commands/split-words.ts';
import type { Session } from '../engine/session.ts';
import { commands } from './commands.ts';

/** What the table's handler makes of a command line that Muster wrote itself. */
export async function answerLine(session: Session, line: string): Promise<Result> {
  const invocation = parseCommand({ program: 'muster', commands, flags: [] }, splitWords(line));
  if (invocation.kind !== 'run') throw new MusterError('internal', `${line} is not a command.`);
  return (await invocation.command.load())(session, invocation.input);
}
