import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { foldOperation } from '../../packages/core/src/model/operation.ts';
import { isHeld } from '../../packages/core/src/store/file-lock.ts';
import { Folder, orAbsent } from '../../packages/core/src/store/folder.ts';
import { parseLine } from '../../packages/core/src/store/journal.ts';
import { withFile } from '../../packages/core/src/store/log-file.ts';
import { leaseAsItApplies } from '../../packages/core/src/store/snapshot.ts';

const textOf = (file: string) => orAbsent(file, () => readFileSync(file, 'utf8'));

function filesIn(home: string, folder: string, extension: string) {
  return {
    keys: () => new Folder(home, folder).list(extension),
    fileOf: (key: string) => join(home, folder, key + extension),
  };
}

/** The records in a folder of a store. */
export function recordsIn(home: string, folder: string) {
  const files = filesIn(home, folder, '.json');
  return { ...files, get: (key: string): any => JSON.parse(textOf(files.fileOf(key)) ?? '{}').data ?? null };
}

/** What a store's files hold at the moment of each call, for assertions. */
export function onDisk({ home }: { home: string }) {
  const [journals, ledgers] = [filesIn(home, 'journals', '.jsonl'), filesIn(home, 'ledgers', '.jsonl')];
  const leases = recordsIn(home, 'leases');
  const entries = (id: string) =>
    (textOf(journals.fileOf(id)) ?? '').split('\n').flatMap((line) => parseLine(line) ?? []);
  const writtenAt = (id: string) => statSync(journals.fileOf(id)).mtimeMs;
  return {
    clusters: recordsIn(home, 'clusters'),
    plans: recordsIn(home, 'plans'),
    stopRequests: recordsIn(home, 'stops'),
    quotes: recordsIn(home, 'prices'),
    leases,
    ledgers: { ids: ledgers.keys, fileOf: ledgers.fileOf },
    leaseOf: (cluster: any) => leaseAsItApplies(leases.get(cluster.id), cluster),
    operationIds: () => journals.keys().toSorted((a, b) => writtenAt(b) - writtenAt(a)),
    operation(id: string | null) {
      if (id === null) return null;
      const isAlive = withFile(journals.fileOf(id), isHeld) ?? false;
      const lines = entries(id);
      return foldOperation(id, lines, isAlive && lines.at(-1)?.type !== 'ended');
    },
  };
}
