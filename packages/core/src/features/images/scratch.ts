import { closeSync, constants, mkdtempSync, rmSync, statSync } from 'node:fs';
import { Folder, guarded } from '../../store/folder.ts';
import type { Store } from '../../store/store.ts';

// Disks are too large for a /tmp that is in memory, so they lie in the store. Each name starts with its operation's id.

const installedLifeMs = 7 * 86_400_000;

function folderOf(store: Store): Folder {
  return new Folder(store.home, 'scratch');
}

/** Lends `work` an empty folder, which is deleted after it. That of a run that was killed goes first. */
export async function withScratch<T>(store: Store, id: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = folderOf(store);
  closeSync(folder.open('.keep', constants.O_WRONLY));
  for (const name of folder.entries().filter((entry) => entry.startsWith(`${id}.work-`))) discard(folder.file(name));
  const path = guarded(folder.path, () => mkdtempSync(folder.file(`${id}.work-`)));
  try {
    return await work(path);
  } finally {
    discard(path);
  }
}

function discard(path: string): void {
  guarded(path, () => rmSync(path, { recursive: true, force: true }));
}

/** Where an operation keeps the disk that it has installed, until that is imported. */
export function installedDisk(store: Store, id: string): string {
  return folderOf(store).file(`${id}.qcow2`);
}

/** Deletes what killed runners left, and installed disks that nobody is coming back for. */
export async function sweepScratch(store: Store): Promise<void> {
  const folder = folderOf(store);
  // Listed before the operations are looked at, so that a new run's folder is not among them.
  for (const name of folder.entries()) {
    const id = /^(\w+)\./.exec(name)?.[1];
    if (id === undefined || (await store.isRunning(id))) continue;
    const path = folder.file(name);
    // A failed installer's log is named in its error.
    const isKept = [installedDisk(store, id), `${installedDisk(store, id)}.log`].includes(path);
    if (isKept && (await mayBeResumed(store, id, path))) continue;
    discard(path);
  }
}

async function mayBeResumed(store: Store, id: string, path: string): Promise<boolean> {
  const operation = await store.operation(id);
  if (!operation || operation.state === 'succeeded') return false;
  const [latest] = await store.operationIdsOf((cluster) => cluster === operation.cluster);
  return latest === id && Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < installedLifeMs;
}
