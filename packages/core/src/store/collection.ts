import { createHash, randomUUID } from 'node:crypto';
import { closeSync, constants, fsyncSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { LowSync, type SyncAdapter } from 'lowdb';
import * as z from 'zod';
import { MusterError } from '../base/errors.ts';
import { type Folder, guarded, orAbsent } from './folder.ts';
import { requireKnownFormat, storeFormat } from './format.ts';

const envelopeSchema = z.object({ format: z.int(), data: z.unknown().optional() });

class DamageError extends MusterError {}

const temporaryName = /\.json\.[\da-f-]{36}$/;
const temporaryLifeMs = 600_000;

/** lowdb's own file adapters neither sync to disk nor check what they read. */
class DurableFile<T> implements SyncAdapter<T | null> {
  readonly #folder: Folder;
  readonly #name: string;
  readonly #schema: z.ZodType<T>;
  readonly #cure: string;

  constructor(folder: Folder, name: string, schema: z.ZodType<T>, cure: string) {
    this.#cure = cure;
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
      throw new DamageError('store', `${file} is damaged, and has been left as it is. ${this.#cure}`, {
        cause: error,
      });
    }
  }

  write(data: T | null, isSynced = true): void {
    const temporary = `${this.#name}.${randomUUID()}.tmp`;
    const fd = this.#folder.open(temporary, constants.O_WRONLY | constants.O_EXCL);
    guarded(this.#folder.file(this.#name), () => {
      try {
        writeFileSync(fd, `${JSON.stringify({ format: storeFormat, data })}\n`);
        if (isSynced) fsyncSync(fd);
        renameSync(this.#folder.file(temporary), this.#folder.file(this.#name));
        if (isSynced) this.#folder.sync();
      } finally {
        closeSync(fd);
        rmSync(this.#folder.file(temporary), { force: true });
      }
    });
  }
}

const mostCached = 64;

/** A folder of JSON records, one to a file. What `get` returns is shared, and must not be changed. */
export class Collection<T> {
  readonly #folder: Folder;
  readonly #schema: z.ZodType<T>;
  readonly #cache = new Map<string, { version: string; record: T | null }>();
  readonly #cure: (key: string) => string;
  #swept = false;

  /** `cure` says what to do about a damaged file. */
  constructor(folder: Folder, schema: z.ZodType<T>, cure: (key: string) => string = () => 'Restore it from a backup.') {
    this.#cure = cure;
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

  /** As `get`, but a damaged file has a null record. One of a later format is still refused. */
  inspect(key: string): { record: T | null; digest: string } | null {
    const bytes = isKey(key) ? orAbsent(this.fileOf(key), () => readFileSync(this.fileOf(key))) : null;
    if (!bytes) return null;
    const digest = createHash('sha256').update(bytes).digest('base64url');
    try {
      const record = this.get(key);
      return record === null ? null : { record, digest };
    } catch (error) {
      if (error instanceof DamageError) return { record: null, digest };
      throw error;
    }
  }

  /** Every record that is not damaged. */
  intact(): T[] {
    return this.keys().flatMap((key) => this.inspect(key)?.record ?? []);
  }

  /** Moves a file out of the way, to a name that no other has, and returns its path. */
  setAside(key: string): string {
    const aside = `${this.fileOf(key)}.${randomUUID()}.damaged`;
    guarded(this.fileOf(key), () => {
      renameSync(this.fileOf(key), aside);
      this.#folder.sync();
    });
    return aside;
  }

  writtenAt(key: string): number | null {
    return statSync(this.fileOf(key), { throwIfNoEntry: false })?.mtimeMs ?? null;
  }

  put(key: string, record: T): void {
    if (!this.#swept) this.#sweep();
    this.#open(key, record).write();
  }

  /** As `put`, without the wait for the disk, for a file that a power cut may lose or damage. */
  jot(key: string, record: T): void {
    if (!this.#swept) this.#sweep();
    new DurableFile(this.#folder, `${key}.json`, this.#schema, this.#cure(key)).write(record, false);
  }

  delete(key: string): void {
    orAbsent(this.fileOf(key), () => {
      rmSync(this.fileOf(key));
      this.#folder.sync();
    });
  }

  /** As `delete`, without the wait for the disk, for a file that would do no harm if a power cut brought it back. */
  discard(key: string): void {
    guarded(this.fileOf(key), () => rmSync(this.fileOf(key), { force: true }));
  }

  /** A writer that is killed leaves its temporary file. A young one may be another process's, about to be renamed. */
  #sweep(): void {
    this.#swept = true;
    for (const name of this.#folder.list('.tmp').filter((name) => temporaryName.test(name))) {
      const file = this.#folder.file(`${name}.tmp`);
      try {
        if (Date.now() - statSync(file).mtimeMs > temporaryLifeMs) rmSync(file);
      } catch {
        // Another process has swept it, or will be allowed to.
      }
    }
  }

  #open(key: string, record: T | null): LowSync<T | null> {
    return new LowSync(new DurableFile(this.#folder, `${key}.json`, this.#schema, this.#cure(key)), record);
  }
}

/** Keys come from command lines, and must not lead out of their folder. */
export function isKey(text: string): boolean {
  return /^\w[\w-]{0,99}$/.test(text);
}
