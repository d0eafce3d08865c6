import { dayMs } from '../../base/clock.ts';
import { exponential } from '../../base/retry.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Store } from '../../store/store.ts';
import { withCurrentCloud } from '../clouds.ts';
import type { CommandSession, Session } from '../session.ts';
import { type BacklogEntry, backlogEntryOf, backlogOf, namingLockOf } from './backlog.ts';

/** After so many failed attempts, only a new launch brings another. */
const mostFailures = 5;

const pauseAfter = exponential(300_000, 3_600_000);

/** Has a namer started if the cluster needs one. It waits for no name, and never throws. */
export async function startNaming(store: Store, cluster: Cluster, launchNamer: Session['launchNamer']): Promise<void> {
  try {
    const entry = await backlogEntryOf(store, cluster);
    if (!entry) return;
    const record = await store.clusters.get(cluster.name);
    if (record?.id !== cluster.id) return await backlogOf(store).delete(cluster.id);
    if (record.destroying || (entry.failure?.count ?? 0) >= mostFailures) return;
    if (!(await store.isSharedLocked(namingLockOf(cluster)))) await launchNamer(cluster);
  } catch {
    // The next operation or tick tries again.
  }
}

/** For a tick: as `startNaming` for each idle cluster, but with a pause after a failure. */
export async function resumeNaming({ store, clock, snapshot, config, launchNamer }: CommandSession): Promise<void> {
  const isDue = ({ failure }: BacklogEntry): boolean =>
    !failure || clock.now() >= failure.at + pauseAfter(failure.count - 1);
  try {
    const backlog = backlogOf(store);
    const clusters = snapshot.clusters.intact();
    for (const id of await backlog.keys()) {
      const cluster = clusters.find((candidate) => candidate.id === id);
      const entry = cluster && (await backlogEntryOf(store, cluster));
      if (entry && isDue(entry) && !(await store.isRunning(cluster.lastOperation)))
        await startNaming(store, withCurrentCloud(cluster, config().clouds), launchNamer);
      // A new entry may be of a cluster that is younger than the snapshot.
      if (!cluster && clock.now() - ((await backlog.writtenAt(id)) ?? 0) > dayMs) await backlog.delete(id);
    }
  } catch {
    // The next tick tries again.
  }
}
