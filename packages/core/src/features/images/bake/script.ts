import { MusterError } from '../../../base/errors.ts';
import { readText } from '../../../base/text-file.ts';
import { printable } from '../../../base/wording.ts';

const mostBytes = 2 ** 20;

export function readScript(file: string): string {
  const refusal = (reason: string): Error => new MusterError('usage', printable(`Cannot use ${file}: ${reason}`));
  const text = readText(file, mostBytes, refusal);
  if (text === null) throw refusal('it is larger than 1 MB. Have it fetch what is large.');
  if (text.includes('\0')) throw refusal('it is not text. Give a script.');
  if (text.trim() === '') throw refusal('it is empty. Give a script.');
  return text.startsWith('#!') ? text : `#!/bin/sh -e\n${text}`;
}

/** ssh ends with 255 when its connection breaks, and passes on any other code. */
export function describeEnd(code: number | null): string {
  return code === 255
    ? 'The connection to the builder broke, or the script ended with 255. A script must not restart the builder.'
    : `The script ended with ${code}.`;
}

/**
 * Runs its input from a file, so that a command that reads cannot swallow the rest. /tmp may forbid programs. The output
 * goes to a file too, since a daemon that the script starts would hold a pipe open.
 */
export const scriptRunner = `folder=$(mktemp -d /opt/muster-build.XXXXXX 2>/dev/null || mktemp -d) || exit
cat >"$folder/script" && chmod 700 "$folder/script" && "$folder/script" </dev/null >"$folder/output" 2>&1
code=$?
tail -c 2000 "$folder/output"
rm -rf "$folder"
exit $code`;
