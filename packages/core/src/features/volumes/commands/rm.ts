import { MusterError } from '../../../base/errors.ts';
import { shortId } from '../../../base/wording.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findCluster, noSuchCluster } from '../../../engine/commands/lookup.ts';
import { findApplied, looksLikeId, wasNamed } from '../../../engine/commands/removed.ts';
import { noPlans, offered } from '../../../engine/commands/results.ts';
import type { CommandSession } from '../../../engine/session.ts';
import { hasStep, type Plan } from '../../../model/plan.ts';
import { planDelete, planDropBackup } from '../plan/life.ts';
import type { VolumeListing } from '../survey.ts';
import { findBackup, findVolume, isCalled, parseVolume, volumeListingFor, type VolumeWord } from './lookup.ts';
import { proposeFor, volumeLine } from './offer.ts';

export const rm: Handler = async (session, input) => {
  const word = parseVolume(input.args[0] ?? '');
  const volumeListing = await volumeListingFor(session, word, true);
  const found = findVolume(volumeListing, word);
  const command = volumeLine('volume rm', input);
  const backups = volumeListing.backups.filter(
    ({ item, cluster }) =>
      item.volumeKey === found?.item.key || (cluster === word.cluster && item.volumeName === word.name),
  );
  const toDelete = input.values.get('backup');
  const named = toDelete === undefined ? [word.name] : [word.name, toDelete];
  const backup = toDelete === undefined ? undefined : findBackup(backups, toDelete);
  if (backup)
    return offered(
      await proposeFor(session, backup, command, (cluster) => ({ ...planDropBackup(cluster, backup.item), named })),
    );
  if (found && toDelete === undefined) {
    const { traits } = await session.clouds.volumes(found.cloud);
    const own = backups.flatMap(({ item }) => (item.volumeKey === found.item.key ? [item] : []));
    return offered(
      await proposeFor(session, found, command, (cluster, nodes) => ({
        ...planDelete({ cluster, nodes, volume: found.item, traits }, own),
        named,
      })),
    );
  }
  if (!found) await requireGone(session, word, toDelete, volumeListing);
  if (toDelete !== undefined) await requireBackupGone(session, word, toDelete, volumeListing);
  return noPlans(
    `There is no ${toDelete === undefined ? 'volume' : `backup ${toDelete} of`} ${word.cluster}/${word.name}. Nothing to change.`,
  );
};

/** A volume that is not listed may still exist: under another cluster's name, in another account, or as none of Muster's. */
async function requireGone(
  session: CommandSession,
  { cluster, name }: VolumeWord,
  backup: string | undefined,
  { volumes }: VolumeListing,
): Promise<void> {
  if (!session.sees(cluster)) throw noSuchCluster(session, cluster);
  const isRecorded = session.snapshot.clusters.get(cluster) !== null;
  // It refuses the credentials of another account.
  if (isRecorded) await session.clouds.inventory(findCluster(session, cluster));
  const other = volumes.find(
    ({ item }) => isCalled(item, name) && (item.name !== name || item.clusterName === cluster),
  );
  if (other) throw isElsewhere(`${cluster}/${name}`, `${other.cluster}/${shortId(other.item.id)}`);
  if ((isRecorded && !looksLikeId(name)) || (await wasDeleted(session, cluster, name, backup))) return;
  const sameName = volumes.find(({ item }) => item.name === name);
  throw cannotTell(`${cluster}/${name}`, 'ls', sameName ? ` Did you mean ${sameName.cluster}/${name}?` : '');
}

async function requireBackupGone(
  session: CommandSession,
  { cluster }: VolumeWord,
  word: string,
  { volumes, backups }: VolumeListing,
): Promise<void> {
  // Many volumes may have a backup of one name. One of a deleted volume is listed under the name that this had then.
  const isOrphan = ({ item, cluster: owner }: VolumeListing['backups'][number]): boolean =>
    owner === cluster && !volumes.some((volume) => volume.item.key === item.volumeKey);
  const other = backups.find(
    (backup) => isCalled(backup.item, word) && (backup.item.name !== word || isOrphan(backup)),
  );
  if (other) throw isElsewhere(word, `${other.cluster}/${other.item.volumeName} --backup ${word}`);
  const isDeletion = (plan: Plan): boolean => plan.cluster.name === cluster && wasNamed(plan, 'volume rm', word);
  if (looksLikeId(word) && !(await findApplied(session, isDeletion))) throw cannotTell(word, 'backups', '');
}

/** Whether this store deleted the volume, or the very backup of it that is asked for. */
async function wasDeleted(
  session: CommandSession,
  cluster: string,
  word: string,
  backup: string | undefined,
): Promise<boolean> {
  const deletes = (plan: Plan): boolean =>
    (wasNamed(plan, 'volume rm', word) &&
      (hasStep(plan, 'discard') || (backup !== undefined && wasNamed(plan, 'volume rm', backup)))) ||
    plan.stages.flat().some((step) => step.kind === 'discard' && step.volumes.some(({ name }) => name === word));
  return (await findApplied(session, (plan) => plan.cluster.name === cluster && deletes(plan))) !== undefined;
}

function isElsewhere(word: string, args: string): MusterError {
  return new MusterError(
    'usage',
    `Nothing was deleted: ${word} is listed under another name. Use \`muster volume rm ${args}\`.`,
  );
}

function cannotTell(word: string, listing: 'ls' | 'backups', hint: string): MusterError {
  return new MusterError(
    'usage',
    `Nothing was deleted: \`muster volume ${listing}\` shows no ${word}, and it was not deleted from here. ` +
      `It may not be managed by Muster, or may be in another region or account.${hint}`,
  );
}
