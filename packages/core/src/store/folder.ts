import {
  chmodSync,
  closeSync,
  constants,
  fchmodSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, MusterError } from '../base/errors.ts';

const teamBits = 0o2070;

/** A folder of the store. Its files are private to the user, or to the group if the home is setgid and group-writable. */
export class Folder {
  readonly path: string;
  readonly #home: string;
  readonly #parts: string[];

  constructor(home: string, ...parts: string[]) {
    this.path = join(home, ...parts);
    this.#home = home;
    this.#parts = parts;
  }

  file(name: string): string {
    // `join` would take longer than the `stat` that follows it, for each of thousands of journals.
    return `${this.path}/${name}`;
  }

  entries(): string[] {
    return orAbsent(this.path, () => readdirSync(this.path)) ?? [];
  }

  /** The names of the files that end in `extension`, without it. */
  list(extension: string): string[] {
    return this.entries()
      .filter((name) => name.endsWith(extension))
      .map((name) => name.slice(0, -extension.length))
      .toSorted();
  }

  /** Opens a file, and makes it and its folders first if need be. With `O_EXCL` in `flags` it must be new. */
  open(name: string, flags: number): number {
    return guarded(this.file(name), () => {
      const team = this.#make();
      try {
        const fd = openSync(this.file(name), flags | constants.O_CREAT | constants.O_EXCL, 0o600);
        if (team) fchmodSync(fd, 0o660);
        return fd;
      } catch (error) {
        if (codeOf(error) !== 'EEXIST' || flags & constants.O_EXCL) throw error;
        return openSync(this.file(name), flags);
      }
    });
  }

  /** Makes a new, renamed or deleted file's name last through a power cut. */
  sync(): void {
    const fd = openSync(this.path, 'r');
    try {
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
  }

  #make(): boolean {
    mkdirSync(this.#home, { recursive: true, mode: 0o700 });
    const team = (statSync(this.#home).mode & teamBits) === teamBits;
    let path = this.#home;
    for (const part of this.#parts) {
      path = join(path, part);
      if (mkdirSync(path, { recursive: true, mode: 0o700 }) !== undefined && team) chmodSync(path, 0o2770);
    }
    return team;
  }
}

const fixes = new Map([
  ['ENOSPC', 'Free some disk space, then try again.'],
  ['EDQUOT', 'Free some disk space within your quota, then try again.'],
  ['EFBIG', 'Free some disk space or raise `ulimit -f`, then try again.'],
]);

/** Turns a system error into one that names the file and the fix. */
export function guarded<T>(file: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    const fix = fixes.get(code) ?? 'Check that MUSTER_HOME names a folder that you may write to.';
    throw new MusterError('store', `Cannot use ${file} (${messageOf(error).split(',')[0]}). ${fix}`, { cause: error });
  }
}

/** As `guarded`, but null if the file does not exist. */
export function orAbsent<T>(file: string, action: () => T): T | null {
  return guarded(file, () => {
    try {
      return action();
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return null;
      throw error;
    }
  });
}
