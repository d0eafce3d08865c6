import type { Cluster } from '../../model/cluster.ts';
import { isName } from '../../model/names.ts';
import type { Cloud } from '../../model/template.ts';
import { recordOf, stackRecord, type UnmanagedCluster, unmanagedClusters } from '../../model/unmanaged-cluster.ts';
import { type ClusterView, viewCluster } from '../../model/view.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Survey } from '../clouds.ts';
import { presentRate } from '../cost/standing.ts';
import type { CommandSession, Session } from '../session.ts';
import { withHealth } from './health.ts';

/** Each readable record's name, by its cluster's id: of every cloud, since two may share an account, and seen or not. */
export function recordedNames({ clusters }: Snapshot): Map<string, string> {
  const names = new Map<string, string>();
  for (const name of clusters.keys()) {
    try {
      const id = clusters.get(name)?.id;
      if (id !== undefined) names.set(id, name);
    } catch {
      // `findSites` reports it. Its cluster shows as one to adopt, which is the cure.
    }
  }
  return names;
}

/**
 * The live clusters in a listing that this store has no record of. A record is written before a cluster's first call
 * and deleted after its last, so one of ours was either `knownBefore` the listing began or is recorded now.
 */
export function unadoptedViews(
  session: CommandSession,
  cloud: Cloud,
  survey: Survey,
  knownBefore: Iterable<string>,
): Promise<ClusterView[]> {
  const { snapshot, sees } = session;
  const recorded = recordedNames(snapshot);
  const found = unmanagedClusters(survey, new Set([...knownBefore, ...recorded.keys()])).filter(({ name }) =>
    sees(name),
  );
  const taken = new Set(recorded.values());
  const commandFor = ({ id, name }: UnmanagedCluster): string => {
    const shared = taken.has(name) || found.some((other) => other.name === name && other.id !== id);
    return `muster adopt ${shared ? id : name} --cloud ${cloud.name}${taken.has(name) ? ' --name NAME' : ''}`;
  };
  return Promise.all(
    found.map(async (unmanaged) => {
      const record = recordOf(unmanaged, cloud, survey.account, null);
      const view = withHealth(await session.registry.healthChecks(), record, viewCluster(record, unmanaged, null));
      const rate = await presentRate(session, record, unmanaged);
      const reason = ['not in this store', view.reason].filter(Boolean).join('; ');
      return { ...view, rate, reason, adopted: false, adoptWith: commandFor(unmanaged) };
    }),
  );
}

/** Two clouds on one account and region list the same clusters. One that is not adopted is shown under the first. */
export function withoutRepeats<T extends { clusters: ClusterView[] }>(clouds: readonly T[]): T[] {
  const shown = new Set(clouds.flatMap(({ clusters }) => clusters.flatMap(({ id, adopted }) => (adopted ? [id] : []))));
  return clouds.map((cloud) => {
    const clusters = cloud.clusters.filter(({ id, adopted }) => adopted || !shown.has(id));
    for (const { id } of clusters) shown.add(id);
    return { ...cloud, clusters };
  });
}

/** The records that a cloud's stacks would have, for those that the store lacks. */
export async function unrecordedStacks(session: Session, { cloud }: { cloud: Cloud }): Promise<Cluster[]> {
  const provider = await session.clouds.open(cloud);
  if (!provider.stacks) return [];
  const knownBefore = recordedNames(await session.store.snapshot());
  const [account, listed] = await Promise.all([provider.identify(), provider.stacks().then((stacks) => stacks.list())]);
  const known = recordedNames(await session.store.snapshot());
  return listed.flatMap(({ clusterId: id, clusterName: name = '', state }) =>
    knownBefore.has(id) || known.has(id) || state === 'deleting' || !isName(name) || !session.sees(name)
      ? []
      : [stackRecord({ id, name }, cloud, account, 0, 'unknown')],
  );
}
