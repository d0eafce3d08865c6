import { readdirSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import { join as shellJoin } from 'shlex';
import { asyncFlatMap } from '../../../base/promises.ts';
import type { Store } from '../../../store/store.ts';
import { recordEnding } from './record.ts';

/** For each cluster that ElastiCluster has on file and Muster has not taken over, what to do about it. */
export async function leftBehind(storage: string, store: Store): Promise<Map<string, string>> {
  const entries = await asyncFlatMap(filesIn(storage), async (base): Promise<[string, string][]> => {
    const [file, { name }] = [join(storage, base), parse(base)];
    if (!recordEnding.test(base) || (await store.clusters.inspect(name))) return [];
    // The file outlives a cluster that Muster has adopted and destroyed.
    const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    for (const { id, at } of await store.journals())
      if (at > writtenAt && (await store.clusterOf(id)) === name) return [];
    const home = store.home === join(storage, 'muster') ? `MUSTER_HOME=${shellJoin([store.home])} ` : '';
    const adopt = `${home}${shellJoin(['muster', 'adopt', file, '--from-elasticluster'])}`;
    const advice = `Take it over with \`${adopt}\`, or delete that file if its machines are gone.`;
    return [[name, `${name} was started by ElastiCluster. ${advice}`]];
  });
  return new Map(entries);
}

/** Most users have no such folder. */
function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
