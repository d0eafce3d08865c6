import assert from 'node:assert/strict';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { eventually } from '../../support/sandbox.ts';

/** The ids of the processes that work in a folder, or name it in their arguments. */
export function processesIn(folder: string): string[] {
  return readdirSync('/proc').filter((id) => {
    try {
      return (
        /^\d+$/.test(id) &&
        `${readlinkSync(`/proc/${id}/cwd`)} ${readFileSync(`/proc/${id}/cmdline`, 'utf8')}`.includes(folder)
      );
    } catch {
      return false;
    }
  });
}

/** A program's watcher is killed along with it, and may take a moment longer to go. */
export function untilNoneIn(folder: string): Promise<void> {
  return eventually(() => assert.deepEqual(processesIn(folder), []));
}

export async function withPath<T>(path: string, work: () => Promise<T>): Promise<T> {
  const before = process.env.PATH;
  process.env.PATH = path;
  try {
    return await work();
  } finally {
    process.env.PATH = before;
  }
}
