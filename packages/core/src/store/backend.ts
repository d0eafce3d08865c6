/** `durable` waits until a power cut could not undo the write. `quick` is for what may be lost, or come back, with no harm. */
export type Durability = 'durable' | 'quick';

/** Where a store's bytes are kept. A key is a path, such as `clusters/lab.json`. */
export interface Backend {
  /** The key's place, as a message should name it. */
  locate(key: string): string;

  get(key: string): Promise<Buffer | null>;
  /** A reader sees the old bytes or the new, never a part. */
  put(key: string, bytes: Buffer | string, durability: Durability): Promise<void>;
  delete(key: string, durability: Durability): Promise<void>;
  writtenAt(key: string): Promise<number | null>;
  /** The sorted names in a folder that end in `extension`, without it. */
  list(folder: string, extension: string): Promise<string[]>;
  /** Changes whenever a key in the folder is put or deleted. */
  version(folder: string): Promise<string>;

  // A log is a key that grows by lines. A position in one means something only to the back end that gave it.

  /** With `ifEnd`, it writes nothing if the log has grown past that position. */
  append(log: string, lines: readonly string[], ifEnd?: number): Promise<void>;
  /** The whole lines from a position on. The first position is 0. */
  read(log: string, from: number): Promise<LogPart>;
  /** Visits lines from the last one back, for as long as `visit` returns true. Returns the position of the end. */
  readBackwards(log: string, visit: (line: string) => boolean): Promise<number>;
  /** At least the first 256 bytes, if there are as many. */
  head(log: string): Promise<string>;

  /** Creates the key if need be. Null if someone else still held it after `patienceMs`. */
  lock(key: string, patienceMs: number, durability: Durability): Promise<Lock | null>;
  /** In a child process that was given a lock's descriptor. */
  inherit(key: string, descriptor: number): Lock;
  isLocked(key: string): Promise<boolean>;
}

export interface LogPart {
  lines: string[];
  end: number;
  /** Whether half a line follows them, as a full disk leaves. */
  torn: boolean;
}

/** It lasts until it is released, or its holders have died. Only its holder writes to its key. */
export interface Lock {
  /** A child process that inherits this holds the lock too. */
  readonly descriptor: number;
  replace(text: string): Promise<void>;
  append(line: string, durability: Durability): Promise<void>;
  release(): Promise<void>;
}
