import type { BigIntStats } from 'node:fs';
import { access, constants, type FileHandle, mkdir, realpath, stat, statfs } from 'node:fs/promises';
import { codeOf, messageOf, MusterError } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';

export interface LocalFile {
  /** As the user gave it, made safe to show. */
  shown: string;
  /** Absolute, so that no program takes it for an option or a URL. */
  path: string;
  bytes: number;
  fingerprint: string;
}

export function unfit({ shown }: Pick<LocalFile, 'shown'>, why: string): MusterError {
  return new MusterError('usage', `${shown} ${why}`);
}

/** `wanted` says what to give instead, such as "an ISO". */
export async function findFile(given: string, wanted: string): Promise<LocalFile> {
  const shown = printable(given).replaceAll('\n', '?');
  let path: string;
  let stats: BigIntStats;
  try {
    path = await realpath(given);
    stats = await stat(path, { bigint: true });
    await access(path, constants.R_OK);
  } catch (error) {
    const why = codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${codeOf(error) ?? messageOf(error)})`;
    throw unfit({ shown }, `${why}. Give the path of ${wanted}.`);
  }
  const other = stats.isDirectory() ? 'a folder' : 'a device or a pipe';
  if (!stats.isFile()) throw unfit({ shown }, `is ${other}. Give the path of ${wanted}.`);
  if (stats.size === 0n) throw unfit({ shown }, `is empty. Give the path of ${wanted}.`);
  // The time of change moves with every write, also one that puts the time of modification back.
  return { shown, path, bytes: Number(stats.size), fingerprint: `${stats.size}-${stats.ino}-${stats.ctimeNs}` };
}

/** Zeros stand for what lies past the file's end. */
export async function readAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const buffer = Buffer.alloc(length);
  await handle.read(buffer, 0, length, position);
  return buffer;
}

export async function requireRoom(folder: string, bytes: number, purpose: string): Promise<void> {
  let free: number;
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await access(folder, constants.W_OK);
    const { bavail, bsize } = await statfs(folder);
    free = bavail * bsize;
  } catch (error) {
    throw new MusterError('usage', `${purpose} needs to write in ${printable(folder)}, and cannot (${codeOf(error)}).`);
  }
  if (free >= bytes) return;
  const [needed, left] = [Math.ceil(bytes / 1e6), Math.floor(free / 1e6)];
  throw new MusterError(
    'usage',
    `${purpose} needs up to ${needed} MB in ${printable(folder)}, which has ${left} MB free. Make room there.`,
  );
}
