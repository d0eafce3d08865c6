import { MusterError } from '../../../base/errors.ts';
import { suggest } from '../../../base/suggest.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { hasMachine, type Node } from '../../../model/node.ts';
import { parseTarget, selectOwn } from '../../../model/target.ts';
import type { Backup, Volume } from '../../../model/volume.ts';
import { type VolumeListing, type Found, surveyVolumes } from '../survey.ts';

export interface VolumeWord {
  cluster: string;
  name: string;
}

export function parseVolume(word: string): VolumeWord {
  const [, cluster, name] = /^([^/]+)\/([^/]+)$/.exec(word.trim()) ?? [];
  if (cluster && name) return { cluster, name };
  throw new MusterError('usage', `${word} is not a volume. Write CLUSTER/NAME, such as lab/data.`);
}

export function requireVolumeName(name: string, what = "a volume's"): void {
  if (/^[A-Za-z](?:[\w-]{0,70}[A-Za-z0-9])?$/.test(name)) return;
  throw new MusterError(
    'usage',
    `${name} cannot be ${what} name. Use up to 72 letters, digits, - and _, starting with a letter and ending with a letter or digit.`,
  );
}

/** The cloud of a cluster that the store has, and otherwise every cloud, since a kept volume may be in any. */
export async function volumeListingFor(
  session: CommandSession,
  { cluster, name }: VolumeWord,
  backups: boolean,
): Promise<VolumeListing> {
  const record = session.sees(cluster) && session.snapshot.clusters.get(cluster) ? findCluster(session, cluster) : null;
  if (record) await session.clouds.volumes(record.cloud);
  const near = record && (await surveyVolumes(session, { cloud: record.cloud, backups }));
  const isIn = ({ volumes }: VolumeListing): boolean =>
    volumes.some((found) => found.cluster === cluster && isCalled(found.item, name));
  const volumeListing =
    near && (near.errors.length > 0 || isIn(near)) ? near : await surveyVolumes(session, { backups });
  const [error] = volumeListing.errors;
  if (error && !isIn(volumeListing)) throw new MusterError(error.kind, `${error.cloud}: ${error.message}`);
  return volumeListing;
}

export function isCalled({ id, name }: Volume | Backup, word: string): boolean {
  return name === word || id === word || id.endsWith(`/${word}`);
}

/** A live cluster's own volume goes before one that a former cluster of its name left. */
export function findVolume({ volumes }: VolumeListing, { cluster, name }: VolumeWord): Found<Volume> | undefined {
  const meant = volumes.filter((found) => found.cluster === cluster && isCalled(found.item, name));
  const [found, ...more] =
    (['own', 'kept', 'foreign'] as const)
      .map((standing) => meant.filter((one) => one.standing === standing))
      .find(({ length }) => length > 0) ?? [];
  if (found && more.length > 0) {
    const lines = [found, ...more].map(
      ({ item, cloud }) => `  ${cluster}/${item.id.split('/').at(-1)}  (${item.sizeGb} GB, on ${cloud.name})`,
    );
    throw new MusterError(
      'usage',
      [`${lines.length} volumes are named ${cluster}/${name}. Choose one by its id:`, ...lines].join('\n'),
    );
  }
  return found && { ...found, item: { ...found.item, clusterName: found.cluster } };
}

export function requireVolume(volumeListing: VolumeListing, word: VolumeWord): Found<Volume> {
  const found = findVolume(volumeListing, word);
  if (found) return found;
  const names = volumeListing.volumes.map(({ cluster, item }) => `${cluster}/${item.name}`);
  const full = `${word.cluster}/${word.name}`;
  throw new MusterError(
    'usage',
    `There is no volume ${full}. ${names.length > 0 ? suggest(full, names) : 'See `muster volume ls`.'}`,
  );
}

export function findBackup(backups: readonly Found<Backup>[], word: string): Found<Backup> | undefined {
  const [found, ...more] = backups.filter(({ item }) => isCalled(item, word));
  if (more.length === 0) return found;
  throw new MusterError(
    'usage',
    `${more.length + 1} backups are named ${word}. Choose one by its id, from \`muster volume backups\`.`,
  );
}

export function requireBackup(backups: readonly Found<Backup>[], word: string): Backup {
  const backup = findBackup(backups, word)?.item;
  const names = backups.map(({ item }) => item.name);
  if (!backup)
    throw new MusterError(
      'usage',
      `There is no backup ${word} to take. ${names.length > 0 ? suggest(word, names) : 'See `muster volume backups`.'}`,
    );
  if (backup.state !== 'ready')
    throw new MusterError('refused', `The backup ${word} is not ready: it is ${backup.state}.`);
  return backup;
}

/** `word` is a node of the cluster, without the cluster's name. */
export function requireNode(cluster: Cluster, nodes: readonly Node[], word: string): Node & { id: string } {
  const [node, other] = selectOwn(cluster, [parseTarget(`${cluster.name}/${word}`)], nodes);
  if (!node || other)
    throw new MusterError(
      'usage',
      `A volume goes to one node, such as ${node?.name ?? nodes[0]?.name ?? 'login001'}, and ${word} is not one.`,
    );
  if (hasMachine(node) && (node.state === 'running' || node.state === 'stopped')) return node;
  throw new MusterError(
    'refused',
    `${cluster.name}/${node.name} is ${node.state}. A volume needs a node that is running or stopped.`,
  );
}
