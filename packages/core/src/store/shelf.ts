import { randomUUID } from 'node:crypto';
import { closeSync, constants, fsyncSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { LowSync, type SyncAdapter } from 'lowdb';
import * as z from 'zod';
import { MusterError } from '../model/errors.ts';
import { type Folder, guarded, orAbsent } from './folder.ts';
import { requireKnownFormat, storeFormat } from './format.ts';

const envelopeSchema = z.object({ format: z.int(), data: z.unknown() });

/** lowdb's own file adapters neither sync to disk nor check what they read. */
class DurableFile<T> implements SyncAdapter<T | null> {
  readonly #folder: Folder;
  readonly #name: string;
  readonly #schema: z.ZodType<T>;

  constructor(folder: Folder, name: string, schema: z.ZodType<T>) {
    this.#folder = folder;
    this.#name = name;
    this.#schema = schema;
  }

  read(): T | null {
    const file = this.#folder.file(this.#name);
    const text = orAbsent(file, () => readFileSync(file, 'utf8'));
    if (text === null) return null;
    try {
      const { format, data } = envelopeSchema.parse(JSON.parse(text));
      requireKnownFormat(file, format);
      return this.#schema.parse(data);
    } catch (error) {
      if (error instanceof MusterError) throw error;
      throw new MusterError('store', `${file} is damaged, and has been left as it is. Restore it from a backup.`, {
        cause: error,
      });
    }
  }

  write(data: T | null): void {
    const temporary = `${this.#name}.${randomUUID()}.tmp`;
    const fd = this.#folder.open(temporary, constants.O_WRONLY | constants.O_EXCL);
    guarded(this.#folder.file(this.#name), () => {
      try {
        writeFileSync(fd, `${JSON.stringify({ format: storeFormat, data })}\n`);
        fsyncSync(fd);
        renameSync(this.#folder.file(temporary), this.#folder.file(this.#name));
        this.#folder.sync();
      } finally {
        closeSync(fd);
        rmSync(this.#folder.file(temporary), { force: true });
      }
    });
  }
}

const mostCached = 64;

/** A folder of JSON records, one to a file. What `get` returns is shared, and must not be changed. */
export class Shelf<T> {
  readonly #folder: Folder;
  readonly #schema: z.ZodType<T>;
  readonly #cache = new Map<string, { version: string; record: T | null }>();

  constructor(folder: Folder, schema: z.ZodType<T>) {
    this.#folder = folder;
    this.#schema = schema;
  }

  keys(): string[] {
    return this.#folder.list('.json');
  }

  fileOf(key: string): string {
    return this.#folder.file(`${key}.json`);
  }

  get(key: string): T | null {
    if (!isKey(key)) return null;
    const stat = orAbsent(this.fileOf(key), () => statSync(this.fileOf(key), { bigint: true }));
    if (!stat) return null;
    const version = `${stat.ino} ${stat.ctimeNs} ${stat.size}`;
    const cached = this.#cache.get(key);
    if (cached?.version === version) return cached.record;

    const database = this.#open(key, null);
    database.read();
    if (this.#cache.size >= mostCached) this.#cache.clear();
    // File times are coarse and inodes are reused, so a file that is still fresh could change unnoticed.
    if (Date.now() - Number(stat.ctimeMs) > 50) this.#cache.set(key, { version, record: database.data });
    return database.data;
  }

  put(key: string, record: T): void {
    this.#open(key, record).write();
  }

  delete(key: string): void {
    orAbsent(this.fileOf(key), () => {
      rmSync(this.fileOf(key));
      this.#folder.sync();
    });
  }

  #open(key: string, record: T | null): LowSync<T | null> {
    return new LowSync(new DurableFile(this.#folder, `${key}.json`, this.#schema), record);
  }
}

/** Keys come from command lines, and must not lead out of their folder. */
export function isKey(text: string): boolean {
  return /^\w[\w-]{0,99}$/.test(text);
}
