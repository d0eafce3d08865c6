import type { Cluster } from '../model/cluster.ts';
import { type Session, withSnapshot } from './session.ts';

/** Refuses to destroy or forget a record that another depends on. */
export async function requireUnused(session: Session, cluster: Cluster): Promise<void> {
  const current = await withSnapshot(session);
  for (const hooks of await session.registry.hooks()) hooks.requireUnused?.(current, cluster);
}

/** Runs `work` under every lock that a feature needs for a change of this record. */
export async function withRecordLocks(
  session: Session,
  cluster: Cluster | null,
  work: () => Promise<void>,
): Promise<void> {
  const hooks = await session.registry.hooks();
  return hooks.reduceRight(
    (inner, { lockRecord }) => (cluster && lockRecord ? () => lockRecord(session, cluster, inner) : inner),
    work,
  )();
}
