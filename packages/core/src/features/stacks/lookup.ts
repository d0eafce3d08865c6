import { MusterError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { findRecord } from '../../engine/commands/lookup.ts';
import type { CommandSession } from '../../engine/session.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Stack } from '../../model/stack.ts';

export function findStack(session: CommandSession, name: string): Cluster & { stack: Stack } {
  const { snapshot, sees } = session;
  if (sees(name) && snapshot.clusters.get(name)) {
    const record = findRecord(session, name);
    if (record.stack) return { ...record, stack: record.stack };
    throw new MusterError('usage', `${name} is a cluster, not a stack. See \`muster ls ${name}\`.`);
  }
  const names = snapshot.clusters.keys().filter((key) => sees(key) && snapshot.clusters.inspect(key)?.record?.stack);
  const fix = names.length > 0 ? suggest(name, names) : '`muster stack ls` shows what each cloud holds.';
  throw new MusterError('usage', `There is no stack named ${name}. ${fix}`);
}
