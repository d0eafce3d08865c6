import { MusterError } from '../../../base/errors.ts';
import { asyncFilter } from '../../../base/promises.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { mayHaveFilesystems, type Volume } from '../../../model/volume.ts';
import { surveyVolumes } from '../survey.ts';

/** What earlier clusters of one name have left. */
export interface LeftVolumes {
  /** The whole listing. */
  all: Volume[];
  /** Those of a cluster that this store held, which the name's next cluster takes over. */
  kept: Volume[];
  /** Those of another store's. */
  others: Volume[];
}

export async function leftBehind(
  session: CommandSession,
  cluster: Cluster,
  sort: 'volumes' | 'filesystems',
): Promise<LeftVolumes> {
  const filesystems = mayHaveFilesystems(cluster);
  const { volumes, errors } = await surveyVolumes(session, { cloud: cluster.cloud, filesystems });
  for (const { kind, message } of errors) throw new MusterError(kind, message);
  const left = volumes.flatMap(({ item, standing, cluster: name }) =>
    standing === 'kept' && name === cluster.name && !item.shared === (sort === 'volumes') ? [item] : [],
  );
  const held = new Set(
    await asyncFilter([...new Set(left.map(({ clusterId }) => clusterId))], (id) => session.store.hasHeld(id)),
  );
  return {
    all: volumes.map(({ item }) => item),
    kept: left.filter(({ clusterId }) => held.has(clusterId)),
    others: left.filter(({ clusterId, machineId }) => !held.has(clusterId) && machineId === null),
  };
}

/** The kept volume of this name, if there is one. It does not choose between two. */
export function requireOneKept(cluster: string, name: string, kept: readonly Volume[]): Volume | undefined {
  const [found, duplicate] = kept.filter((volume) => volume.name === name && volume.machineId === null);
  if (!duplicate) return found;
  throw new MusterError(
    'refused',
    `Two kept ${duplicate.shared ? 'file systems' : 'volumes'} are named ${cluster}/${name} (${found?.id}, ${duplicate.id}). Rename one with \`muster volume set ${cluster}/${duplicate.id.split('/').at(-1)} --name NAME\`.`,
  );
}
