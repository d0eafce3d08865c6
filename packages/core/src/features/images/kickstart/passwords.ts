import { split } from 'shlex';
import { isSecretKey } from '../../../model/secrets.ts';
import { concealer } from '../../setup/index.ts';

/** Anaconda quotes a line that it cannot parse, and a script may print its own. */
export function concealerFor(kickstart: string): (text: string) => string {
  return concealer(Object.fromEntries(kickstart.split('\n').flatMap(passwordsIn).entries()));
}

function passwordsIn(line: string): string[] {
  const words = wordsOf(line);
  const found = [...line.matchAll(/:\/\/[^\s/:@]*:([^\s/]+)@/g)].map(([, password = '']) => password);
  if (words[0] === 'rootpw') found.push(...words.slice(1).filter((word) => !word.startsWith('--')));
  if (/\bchpasswd\b|\bpasswd\b.*--stdin/.test(line)) {
    const piped = words.includes('echo') ? words.slice(words.indexOf('echo') + 1) : [];
    const said = piped.find((word) => !word.startsWith('-')) ?? /<<<\s*(\S+)/.exec(words.join(' '))?.[1] ?? '';
    found.push(said, said.slice(said.indexOf(':') + 1));
  }
  for (const [index, word] of words.entries()) {
    const [, key = '', value] = /^([\w-]+)(?:=(.*))?$/.exec(word) ?? [];
    if (!isSecretKey(key) && !/^--(activation-?key|wpakey|wepkey)$/.test(key)) continue;
    if (value !== undefined) found.push(value);
    else if (key.startsWith('--')) found.push(words[index + 1] ?? '');
  }
  return found;
}

function wordsOf(line: string): string[] {
  try {
    return split(line);
  } catch {
    // A quote is left open, which is just when the line will be shown.
    return line.replace(/['"]/g, '').trim().split(/\s+/);
  }
}
