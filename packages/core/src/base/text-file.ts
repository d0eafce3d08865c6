import { closeSync, openSync, readSync } from 'node:fs';
import { codeOf, messageOf } from './errors.ts';

const reasons: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path.',
  EISDIR: 'it is a folder. Name the file itself.',
  EACCES: 'you may not read it. Check its owner and mode.',
};

/** A file however it was saved, with plain line ends. Null if it is longer than `mostBytes`. */
export function readText(
  file: string,
  mostBytes: number,
  refusal: (reason: string, code: string | undefined) => Error,
): string | null {
  let bytes: Uint8Array;
  try {
    bytes = readAtMost(file, mostBytes + 1);
  } catch (error) {
    throw refusal(reasons[codeOf(error) ?? ''] ?? messageOf(error), codeOf(error));
  }
  return bytes.length > mostBytes ? null : new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, '\n');
}

/** The same, for keys, credentials and other tools' settings, which have no limit of their own. */
export function readSettingsFile(file: string, refusal: (reason: string, code?: string) => Error): string {
  const text = readText(file, 16_000_000, refusal);
  if (text === null) throw refusal('it is over 16 MB. Check that it is the right file.');
  return text;
}

/** As the YAML standard has it: by the byte order mark, or else by the zero half of the first character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return (first === 0xff && second === 0xfe) || second === 0 ? 'utf-16le' : 'utf-8';
}

/** Reads by count and not by size, since a pipe has no size. */
function readAtMost(file: string, limit: number): Uint8Array {
  const buffer = Buffer.allocUnsafe(limit);
  const fd = openSync(file, 'r');
  try {
    let length = 0;
    for (let read = 1; read > 0 && length < limit; length += read)
      read = readSync(fd, buffer, length, limit - length, null);
    return buffer.subarray(0, length);
  } finally {
    closeSync(fd);
  }
}
