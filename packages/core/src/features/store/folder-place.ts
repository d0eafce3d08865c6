import { statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Clock } from '../../base/clock.ts';
import { MusterError } from '../../base/errors.ts';
import { checkFolder } from '../../store/check/check-folder.ts';
import { FolderBackend } from '../../store/folder-backend.ts';
import { Folder, guarded } from '../../store/folder.ts';
import { isStoreKey, storeFolders } from '../../store/keys.ts';
import { markerKey } from '../../store/marker.ts';
import type { Contents, Place } from './place.ts';

/** What Muster keeps in MUSTER_HOME for this machine alone. */
const machines = /^(prices|capacity|scratch|simulated|buckets|locks|unsent-audit|own-values)$/;

/** The pricer's locks guard this machine's prices. */
const lockKey = /^(locks\/(?!prices\.).*\.(lock|shared)|[^/]+\/lock)$/;

const temporaryKey = /^(.*)\.[\da-f-]{36}\.tmp$/;

export function folderPlace(home: string, clock: Clock): Place {
  const backend = new FolderBackend(home, clock);
  const isFolder = (key: string): boolean =>
    guarded(backend.locate(key), () => statSync(backend.locate(key), { throwIfNoEntry: false }))?.isDirectory() ??
    false;
  /** It goes no deeper than a store's keys do, and into no folder that is not a store's. */
  const under = (folder: string, depth: number): string[] =>
    new Folder(home, folder).entries().flatMap((name) => {
      const key = `${folder}/${name}`;
      return !isFolder(key) ? key : depth > 0 ? under(key, depth - 1) : `${key}/`;
    });
  const everything = (): string[] =>
    new Folder(home).entries().flatMap((name) => {
      if (!isFolder(name)) return name === markerKey ? [] : name;
      return storeFolders.has(name) ? under(name, 1) : machines.test(name) ? [] : `${name}/`;
    });
  const isTemporary = (key: string): boolean => {
    const final = temporaryKey.exec(key)?.[1];
    return final !== undefined && (final === markerKey || isStoreKey(final));
  };
  const lockFiles = (all: string[]): string[] => [...under('locks', 0), ...all].filter((key) => lockKey.test(key));

  return {
    whereabouts: { host: hostname(), home },
    backend,
    reopen: () => backend,
    async contents(): Promise<Contents> {
      const all = everything();
      const keys = all.filter(isStoreKey);
      return {
        keys,
        locks: [...lockFiles(all), ...keys.filter((key) => key.startsWith('journals/'))],
        others: all.filter((key) => !isStoreKey(key) && !lockKey.test(key) && !isTemporary(key)),
      };
    },
    requireOwn: async () => undefined,
    async requireSound() {
      const failed = (await checkFolder(backend)).find(({ ok }) => !ok);
      if (failed) throw new MusterError('store', `${home} cannot hold a store. ${failed.message}`);
    },
    async writeLog(key, lines, at) {
      await backend.put(key, lines.map((line) => `${line}\n`).join(''), 'durable');
      const file = backend.locate(key);
      if (at !== null) guarded(file, () => utimesSync(file, at / 1000, Math.min(at, Date.now()) / 1000));
    },
    // `writeLog` sets the time itself.
    awaitLaterTime: async () => undefined,
    noteArrival: async () => undefined,
    /** A lock's file names its last command, and a killed writer's may hold a whole record. */
    async removeRemains() {
      const all = everything();
      for (const key of [...lockFiles(all), ...all.filter(isTemporary)]) await backend.delete(key, 'quick');
    },
  };
}
