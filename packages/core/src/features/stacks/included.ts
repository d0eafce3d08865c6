import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { MusterError } from '../../base/errors.ts';
import { readText } from '../../base/text-file.ts';
import { printable } from '../../base/wording.ts';
import { pathIn, type Placeholder } from './placeholders.ts';

const mostBytes = 1_000_000;

/** What a `%&file: PATH%` stands for. */
export interface Included {
  key: string;
  file: string;
  text: string;
}

/** Looks beside the template, and then in the working folder, which is where flight-cloud looks. */
export function readIncluded(template: string, sites: readonly Placeholder[]): Included[] {
  const included = new Map<string, Included>();
  let room = mostBytes;
  for (const { key, line } of sites) {
    const path = pathIn(key);
    if (path === undefined || included.has(key)) continue;
    const refusal = (reason: string): MusterError =>
      new MusterError('usage', printable(`${template}:${line}: Cannot fill %${key}%: ${reason}`));
    if (/(^|\/)$/.test(path)) throw refusal('it names no file. A path cannot hold a placeholder.');
    const places = [...new Set([resolve(dirname(template), path), resolve(path)])];
    const file = places.find((place) => existsSync(place));
    if (file === undefined) throw refusal(`there is no ${places.join(', and no ')}. Check the path.`);
    const text = readText(file, room, refusal);
    if (text === null) throw refusal("a template's files may hold 1 MB in all. Have the machine fetch what is larger.");
    if (/[\0\ufffd]/.test(text)) throw refusal(`${file} is not text. Save it as UTF-8, or in base64.`);
    room -= Buffer.byteLength(text);
    // As with `$(cat FILE)`, so that a file of one line can stand where a word can.
    included.set(key, { key, file, text: text.replace(/\n$/, '') });
  }
  return [...included.values()];
}
