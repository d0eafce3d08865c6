import { type Config, emptyConfig } from '../model/config.ts';
import { MusterError } from '../model/errors.ts';
import { parseConfig } from './parse.ts';
import { readText } from './text-file.ts';

const mostBytes = 5_000_000;

export function loadConfig(file: string | null): Config {
  if (file === null) return emptyConfig(null);
  const text = readText(file, mostBytes, (reason, code) => {
    const advice = code === 'ENOENT' ? reason.replace(/\.$/, ', or write one with `muster init`.') : reason;
    return new MusterError('config', `Cannot read the config ${file}: ${advice}`);
  });
  if (text === null) {
    const message = 'The file is over 5 MB, the limit for a config. Check that it is the right file.';
    return emptyConfig(file, [{ file, line: 1, path: [], message }]);
  }
  // Text copied from a web page has no-break spaces where YAML needs plain ones.
  return parseConfig(
    text.replace(/^[ \u00A0-]+|[:,]\u00A0+/gm, (spaces) => spaces.replaceAll('\u00A0', ' ')),
    file,
  );
}
