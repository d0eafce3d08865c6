import { dayMs } from '../../base/clock.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Session } from '../session.ts';
import { backlogEntryOf } from './backlog.ts';

/** A namer has no journal, so `ls` reports its failure for a day. */
export async function warnIfNamingFailed({ store, clock }: Session, cluster: Cluster): Promise<string[]> {
  const { failure } = (await backlogEntryOf(store, cluster)) ?? {};
  if (!failure || clock.now() - failure.at > dayMs) return [];
  return [`Some nodes of ${cluster.name} could not be given their names in the cloud's console. ${failure.message}`];
}
