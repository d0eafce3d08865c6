import { type Fault, toFault } from '../../base/errors.ts';
import type { Survey } from '../../engine/clouds.ts';
import type { CommandSession, Session } from '../../engine/session.ts';
import { findSites } from '../../engine/watch/survey.ts';
import { recordedNames } from '../../engine/watch/unadopted.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Machine } from '../../model/inventory.ts';
import { type Node, nodesOf } from '../../model/node.ts';
import type { Cloud } from '../../model/template.ts';
import { unmanagedClusters } from '../../model/unmanaged-cluster.ts';
import type { Backup, Volume } from '../../model/volume.ts';
import { mayHoldFilesystems } from './may-hold-filesystems.ts';

/** Whose a volume or a backup is. `kept` has outlived its cluster, and `foreign` is of a live one that the store lacks. */
export type Standing = 'own' | 'kept' | 'foreign';

export interface Found<T> {
  item: T;
  cloud: Cloud;
  account: string;
  /** Its cluster's name in this store, which may differ from that in its tag. */
  cluster: string;
  standing: Standing;
}

export interface VolumeListing {
  volumes: (Found<Volume> & { node: Node | null; machine: Machine | null })[];
  backups: Found<Backup>[];
  errors: (Fault & { cloud: string })[];
}

/** The volumes, and if asked the backups, that can be seen in one cloud or in all. */
export async function surveyVolumes(
  session: CommandSession,
  options: { cloud?: Cloud; backups?: boolean; filesystems?: boolean } = {},
): Promise<VolumeListing> {
  const { sites } = findSites(session);
  const records = sites.flatMap(({ clusters }) => clusters);
  const clouds = options.cloud ? [options.cloud] : sites.map(({ cloud }) => cloud);
  const volumeListings = await Promise.all(
    clouds.map(async (cloud) =>
      surveyCloud(session, cloud, records, {
        backups: options.backups ?? false,
        filesystems: options.filesystems ?? (await mayHoldFilesystems(session, cloud)),
      }).catch((error: unknown): VolumeListing => ({
        volumes: [],
        backups: [],
        errors: [{ cloud: cloud.name, ...toFault(error) }],
      })),
    ),
  );
  // Two clouds on one account list the same things.
  const once = <T extends Found<Volume | Backup>>(all: T[]): T[] =>
    [...new Map(all.toReversed().map((found) => [found.item.key, found])).values()]
      .filter(({ cluster }) => session.sees(cluster))
      .toSorted((a, b) => a.cluster.localeCompare(b.cluster) || a.item.name.localeCompare(b.item.name));
  return {
    volumes: once(volumeListings.flatMap(({ volumes }) => volumes)),
    backups: once(volumeListings.flatMap(({ backups }) => backups)),
    errors: volumeListings.flatMap(({ errors }) => errors),
  };
}

/** Whatever the session sees. `listed` saves listing the cloud's machines again. */
export async function surveyCloud(
  session: Session,
  cloud: Cloud,
  records: readonly Cluster[],
  asked: { backups: boolean; filesystems: boolean },
  listed?: Survey,
): Promise<VolumeListing> {
  if (!(await session.clouds.open(cloud)).volumes) return { volumes: [], backups: [], errors: [] };
  const capability = await session.clouds.volumes(cloud, asked.filesystems);
  const [survey, volumes, backups] = await Promise.all([
    listed ?? session.clouds.survey(cloud),
    capability.list(),
    asked.backups && capability.traits.backups !== 'none' ? capability.backups() : [],
  ]);
  const recorded = recordedNames(await session.store.snapshot());
  const live = new Set(unmanagedClusters(survey, new Set()).map(({ id }) => id));
  const place = <T extends Volume | Backup>(item: T): Found<T> => ({
    item,
    cloud,
    account: survey.account,
    cluster: recorded.get(item.clusterId) ?? item.clusterName,
    standing: recorded.has(item.clusterId) ? 'own' : live.has(item.clusterId) ? 'foreign' : 'kept',
  });
  const nodes = new Map(records.flatMap((record) => nodesOf(record, survey.machines)).map((node) => [node.id, node]));
  const machines = new Map(survey.machines.map((machine) => [machine.id, machine]));
  return {
    volumes: volumes.map((volume) => ({
      ...place(volume),
      node: (volume.machineId !== null && nodes.get(volume.machineId)) || null,
      machine: machines.get(volume.machineId ?? '') ?? null,
    })),
    backups: backups.map((backup) => place(backup)),
    errors: [],
  };
}
