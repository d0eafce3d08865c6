import { paragraph, withHome } from '@muster/core';
import type { Shell } from './shell.ts';

/** Answers a completion script, which passes the command line up to the cursor. */
export async function completeLine(shellFor: (configFlag?: string) => Shell, line: string): Promise<number> {
  const words = line.trimStart().replace(/['"]/g, '').split(/\s+/).slice(1);
  const flagAt = words.findIndex((word) => word === '--config' || word === '-c');
  const config = flagAt < 0 ? undefined : words[flagAt + 1];
  const shell = shellFor(config && withHome(config));
  const { engine, session } = await shell.open();
  const candidates = await engine.complete(session, shell.grammar, words);
  shell.output.result(candidates?.flatMap((candidate) => paragraph(candidate)) ?? []);
  return candidates ? 0 : 1;
}
