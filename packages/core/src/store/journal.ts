import { closeSync, fdatasyncSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { Clock } from '../base/clock.ts';
import { type Entry, type StampedEntry, stampedEntrySchema } from '../model/journal.ts';
import { foldOperation, type Operation } from '../model/operation.ts';
import { guarded, orAbsent } from './folder.ts';
import { requireKnownFormat } from './format.ts';
import { isHeld } from './lock.ts';

const newline = 0x0a;

/** Appends to a journal, through the descriptor that holds its lock. */
export class JournalWriter {
  readonly fd: number;
  readonly #file: string;
  readonly #clock: Clock;

  constructor(fd: number, file: string, clock: Clock) {
    this.fd = fd;
    this.#file = file;
    this.#clock = clock;
  }

  append(entry: Entry, at: number = this.#clock.now()): void {
    guarded(this.#file, () => {
      writeFileSync(this.fd, `${endsTorn(this.fd) ? '\n' : ''}${JSON.stringify({ at, ...entry })}\n`);
      if (entry.type === 'intent' || entry.type === 'ended') fdatasyncSync(this.fd);
    });
  }
}

/** A crash or a full disk can leave half a line, which must not swallow the next. */
export function endsTorn(fd: number): boolean {
  const { size } = fstatSync(fd);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last[0] !== newline;
}

/** Follows a journal, reading each line once. */
export class JournalReader {
  readonly entries: StampedEntry[] = [];
  readonly #id: string;
  readonly #file: string;
  #offset = 0;
  #operation: Operation | null = null;
  #wasAlive = false;
  #torn = false;

  constructor(id: string, file: string) {
    this.#id = id;
    this.#file = file;
  }

  /** The same object for as long as nothing has changed. Null if there is no such journal. */
  read(): Operation | null {
    const count = this.entries.length;
    this.#readNewLines();
    const settled = this.#operation !== null && this.#operation.state !== 'running';
    if (settled && this.entries.length === count) return this.#operation;

    // The lock first and the lines after it, or a runner that ends in between would look as if it had crashed.
    const alive = this.entries.at(-1)?.type !== 'ended' && isHeld(this.#file);
    if (!alive) this.#readNewLines();
    if (this.entries.length > count || alive !== this.#wasAlive) this.#operation = this.#fold(alive);
    this.#wasAlive = alive;
    return this.#operation;
  }

  /** A runner that cannot write cannot say why it stops. A kill leaves whole lines, so half of one tells instead. */
  #fold(alive: boolean): Operation | null {
    const operation = foldOperation(this.#id, this.entries, alive);
    if (!operation || alive || !this.#torn || this.entries.at(-1)?.type === 'ended') return operation;
    const message =
      `${operation.cluster}: the work stopped halfway through a line of ${this.#file}, as it does when the disk is full. ` +
      `Nothing is lost. Free some disk space, then carry on with \`muster resume ${this.#id}\`.`;
    return { ...operation, message };
  }

  #readNewLines(): void {
    const bytes = orAbsent(this.#file, () => readFrom(this.#file, this.#offset)) ?? Buffer.alloc(0);
    const whole = bytes.lastIndexOf(newline) + 1;
    for (const line of bytes.toString('utf8', 0, whole).split('\n')) {
      const entry = parseLine(line);
      if (entry?.type === 'opened') requireKnownFormat(this.#file, entry.format);
      if (entry) this.entries.push(entry);
    }
    this.#offset += whole;
    this.#torn = whole < bytes.length;
  }
}

const head = Buffer.alloc(256);

/** What a journal's first line begins with, for sifting thousands of them without parsing any. */
export function peek(file: string): { format: number; cluster: string } | null {
  try {
    const fd = openSync(file, 'r');
    try {
      const text = head.toString('latin1', 0, readSync(fd, head, 0, head.length, 0));
      const cluster = /"cluster": ?"([\w-]+)"/.exec(text)?.[1];
      return cluster === undefined ? null : { format: Number(/"format": ?(\d+)/.exec(text)?.[1]), cluster };
    } finally {
      closeSync(fd);
    }
  } catch {
    return null;
  }
}

function readFrom(file: string, offset: number): Buffer {
  const fd = openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(fd).size - offset));
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, offset));
  } finally {
    closeSync(fd);
  }
}

/** Null for a torn line. No call was sent for an intent that was not written whole. */
function parseLine(line: string): StampedEntry | null {
  if (line === '') return null;
  try {
    return stampedEntrySchema.parse(JSON.parse(line));
  } catch {
    return null;
  }
}
