import { existsSync } from 'node:fs';
import { MusterError } from '../base/errors.ts';
import { readText } from '../base/text-file.ts';
import { type IniSource, isIni } from '../cloud/config/ini.ts';
import { type Config, emptyConfig } from '../model/config.ts';
import { parseElasticluster } from './elasticluster/translate.ts';
import { companionsOf } from './files.ts';
import { parseConfig } from './parse.ts';

const mostBytes = 5_000_000;

/** The format is told by the content. */
export function loadConfig(file: string | null, env: NodeJS.ProcessEnv = process.env): Config {
  if (file === null) return emptyConfig(null);
  const companions = companionsOf(file);
  const text = companions.length > 0 && !existsSync(file) ? '' : read(file, mostBytes);
  if (text === null) return tooLarge(file, 'The file is');
  const isBlank = !/^[^\S\n]*[^\s#;]/m.test(text);
  if (isBlank ? companions.length === 0 : !isIni(text)) return parseConfig(withPlainSpaces(text), file);

  const sources: IniSource[] = [{ file, text }];
  let left = mostBytes - text.length;
  for (const companion of companions) {
    const more = read(companion, left);
    if (more === null) return tooLarge(file, `With ${companion}, it is`);
    sources.push({ file: companion, text: more });
    left -= more.length;
  }
  return parseElasticluster(sources, file, env);
}

function read(file: string, limit: number): string | null {
  return readText(file, limit, (reason, code) => {
    const advice = code === 'ENOENT' ? reason.replace(/\.$/, ', or write one with `muster init`.') : reason;
    return new MusterError('config', `Cannot read the config ${file}: ${advice}`);
  });
}

function tooLarge(file: string, subject: string): Config {
  const message = `${subject} over 5 MB, the limit for a config. Check that it is the right file.`;
  return emptyConfig(file, [{ file, line: 1, path: [], message }]);
}

/** Text copied from a web page has no-break spaces where YAML needs plain ones. */
function withPlainSpaces(text: string): string {
  return text.replace(/^[ \u00A0-]+|[:,]\u00A0+/gm, (spaces) => spaces.replaceAll('\u00A0', ' '));
}
