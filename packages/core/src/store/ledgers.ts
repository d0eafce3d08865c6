import { closeSync, constants, existsSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { type Usage, usageSchema } from '../model/usage.ts';
import { isKey } from './collection.ts';
import { type Folder, guarded, orAbsent } from './folder.ts';
import { requireKnownFormat, storeFormat } from './format.ts';
import { endsTorn } from './journal.ts';

const newline = 0x0a;
const firstChunkBytes = 8192;
const largestChunkBytes = 1 << 20;
const versionSchema = z.object({ format: z.int() });

/** The end of a ledger. */
export interface Tail {
  /** Oldest first. */
  lines: Usage[];
  /** How many lines among them could not be read. */
  damaged: number;
  bytes: number;
}

/** An append-only file for each cluster, by its id. They are read from the end, so their age costs nothing. */
export class Ledgers {
  readonly #folder: Folder;

  constructor(folder: Folder) {
    this.#folder = folder;
  }

  ids(): string[] {
    return this.#folder.list('.jsonl');
  }

  has(id: string): boolean {
    return isKey(id) && existsSync(this.fileOf(id));
  }

  fileOf(id: string): string {
    return this.#folder.file(`${id}.jsonl`);
  }

  /** Back to the line that held at `since`. By default, that is the last alone. */
  read(id: string, since = Infinity): Tail {
    const file = this.fileOf(id);
    const fd = orAbsent(file, () => openSync(file, 'r'));
    if (fd === null) return { lines: [], damaged: 0, bytes: 0 };
    try {
      return guarded(file, () => {
        const tail: Tail = { lines: [], damaged: 0, bytes: fstatSync(fd).size };
        for (const text of linesBackwards(fd, tail.bytes)) {
          const line = parseLine(file, text);
          if (line) tail.lines.push(line);
          else tail.damaged++;
          if (line && line.at <= since) break;
        }
        return { ...tail, lines: tail.lines.toReversed() };
      });
    } finally {
      closeSync(fd);
    }
  }

  /** One write, so lines never mix. With `ifBytes`, it gives way to anyone who has written since the file had that size. */
  append(id: string, usage: Usage, ifBytes?: number): void {
    const text = `${JSON.stringify({ format: storeFormat, ...usage })}\n`;
    const fd = this.#folder.open(`${id}.jsonl`, constants.O_RDWR | constants.O_APPEND);
    try {
      guarded(this.fileOf(id), () => {
        const whole = endsTorn(fd) ? `\n${text}` : text;
        if (ifBytes === undefined || fstatSync(fd).size === ifBytes) writeFileSync(fd, whole);
      });
    } finally {
      closeSync(fd);
    }
  }
}

function* linesBackwards(fd: number, size: number): Generator<string> {
  let rest = Buffer.alloc(0);
  for (let end = size, chunkBytes = firstChunkBytes; end > 0;) {
    const start = Math.max(0, end - chunkBytes);
    const chunk = Buffer.alloc(end - start);
    readSync(fd, chunk, 0, chunk.length, start);
    const bytes = Buffer.concat([chunk, rest]);
    // What stands before the first line end may have begun in an earlier chunk.
    const cut = start === 0 ? 0 : bytes.indexOf(newline) + 1 || bytes.length;
    const lines = bytes.toString('utf8', cut).split('\n');
    yield* lines
      .map((line) => line.trim())
      .filter(Boolean)
      .toReversed();
    rest = bytes.subarray(0, cut);
    end = start;
    chunkBytes = Math.min(largestChunkBytes, chunkBytes * 4);
  }
}

/** Null for a torn or damaged line. */
function parseLine(file: string, text: string): Usage | null {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return null;
  }
  const version = versionSchema.safeParse(json).data;
  if (!version) return null;
  requireKnownFormat(file, version.format);
  return usageSchema.safeParse(json).data ?? null;
}
