import { closeSync, openSync, readSync } from 'node:fs';
import { type Config, emptyConfig } from '../model/config.ts';
import { codeOf, messageOf, MusterError } from '../model/errors.ts';
import { parseConfig } from './parse.ts';

const mostBytes = 5_000_000;

export function loadConfig(file: string | null): Config {
  if (file === null) return emptyConfig(null);
  const bytes = readAtMost(file, mostBytes + 1);
  if (bytes.length > mostBytes) {
    const message = 'The file is over 5 MB, the limit for a config. Check that it is the right file.';
    return emptyConfig(file, [{ file, line: 1, path: [], message }]);
  }
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, '\n');
  // Text copied from a web page has no-break spaces where YAML needs plain ones.
  return parseConfig(
    text.replace(/^[ \u00A0-]+|[:,]\u00A0+/gm, (spaces) => spaces.replaceAll('\u00A0', ' ')),
    file,
  );
}

/** As the YAML standard has it: by the byte order mark, or else by the zero half of the first character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return (first === 0xff && second === 0xfe) || second === 0 ? 'utf-16le' : 'utf-8';
}

/** Reads by count and not by size, since a pipe has no size. */
function readAtMost(file: string, limit: number): Uint8Array {
  const buffer = Buffer.allocUnsafe(limit);
  let fd: number | undefined;
  try {
    fd = openSync(file, 'r');
    let length = 0;
    for (let read = 1; read > 0 && length < limit; length += read)
      read = readSync(fd, buffer, length, limit - length, null);
    return buffer.subarray(0, length);
  } catch (error) {
    throw new MusterError(
      'config',
      `Cannot read the config ${file}: ${reasons[codeOf(error) ?? ''] ?? messageOf(error)}`,
    );
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

const reasons: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path, or write one with `muster init`.',
  EISDIR: 'it is a folder. Name the file itself.',
  EACCES: 'you may not read it. Check its owner and mode.',
};
