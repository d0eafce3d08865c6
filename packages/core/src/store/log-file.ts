import { closeSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { LogPart } from './backend.ts';
import { guarded, orAbsent } from './folder.ts';

const newline = 0x0a;
const headBytes = 256;
const firstChunkBytes = 8192;
const largestChunkBytes = 1 << 20;

/** Null if there is no such file. */
export function withFile<T>(file: string, read: (fd: number) => T): T | null {
  const fd = orAbsent(file, () => openSync(file, 'r'));
  if (fd === null) return null;
  try {
    return guarded(file, () => read(fd));
  } finally {
    closeSync(fd);
  }
}

/** One write, so lines never mix. A crash or a full disk can leave half a line, which must not swallow the next. */
export function appendLine(fd: number, line: string, ifSize?: number): void {
  const { size } = fstatSync(fd);
  if (ifSize !== undefined && size !== ifSize) return;
  const isTorn = size > 0 && bytesOf(fd, size - 1, size)[0] !== newline;
  writeFileSync(fd, `${isTorn ? '\n' : ''}${line}\n`);
}

export function linesFrom(fd: number, offset: number): LogPart {
  const bytes = bytesOf(fd, offset, fstatSync(fd).size);
  const whole = bytes.lastIndexOf(newline) + 1;
  return { lines: linesIn(bytes.subarray(0, whole)), end: offset + whole, torn: whole < bytes.length };
}

export function visitBackwards(fd: number, visit: (line: string) => boolean): number {
  const { size } = fstatSync(fd);
  let rest = Buffer.alloc(0);
  for (let end = size, chunkBytes = firstChunkBytes; end > 0;) {
    const start = Math.max(0, end - chunkBytes);
    const bytes = Buffer.concat([bytesOf(fd, start, end), rest]);
    // What stands before the first line end may have begun in an earlier chunk.
    const cut = start === 0 ? 0 : bytes.indexOf(newline) + 1 || bytes.length;
    if (!linesIn(bytes.subarray(cut)).toReversed().every(visit)) break;
    rest = bytes.subarray(0, cut);
    end = start;
    chunkBytes = Math.min(largestChunkBytes, chunkBytes * 4);
  }
  return size;
}

export function headOf(fd: number): string {
  return bytesOf(fd, 0, headBytes).toString();
}

function bytesOf(fd: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
}

function linesIn(bytes: Buffer): string[] {
  return bytes
    .toString()
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
