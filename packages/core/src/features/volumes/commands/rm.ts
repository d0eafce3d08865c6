import { MusterError } from '../../../base/errors.ts';
import { shortId } from '../../../base/wording.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findCluster, noSuchCluster } from '../../../engine/commands/lookup.ts';
import { findApplied, looksLikeId } from '../../../engine/commands/removed.ts';
import { noPlans, offered } from '../../../engine/commands/results.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Plan } from '../../../model/plan.ts';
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
  const backup = toDelete === undefined ? undefined : findBackup(backups, toDelete);
  if (backup)
    return offered(await proposeFor(session, backup, command, (cluster) => planDropBackup(cluster, backup.item)));
  if (found && toDelete === undefined) {
    const { traits } = await session.clouds.volumes(found.cloud);
    const own = backups.flatMap(({ item }) => (item.volumeKey === found.item.key ? [item] : []));
    return offered(
      await proposeFor(session, found, command, (cluster, nodes) =>
        planDelete({ cluster, nodes, volume: found.item, traits }, own),
      ),
    );
  }
  if (!found) await requireGone(session, word, volumeListing);
  if (toDelete !== undefined) await requireBackupGone(session, word, toDelete, volumeListing);
  return noPlans(
    `There is no ${toDelete === undefined ? 'volume' : `backup ${toDelete} of`} ${word.cluster}/${word.name}. Nothing to change.`,
  );
};

/** A volume that is not listed may still exist: under another cluster's name, in another account, or as none of Muster's. */
async function requireGone(
  session: CommandSession,
  { cluster, name }: VolumeWord,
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
  if ((isRecorded && !looksLikeId(name)) || (await wasDeleted(session, cluster, name))) return;
  const twin = volumes.find(({ item }) => item.name === name);
  throw cannotTell(`${cluster}/${name}`, 'ls', twin ? ` Did you mean ${twin.cluster}/${name}?` : '');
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
  if (looksLikeId(word) && !(await wasDeleted(session, cluster, word))) throw cannotTell(word, 'backups', '');
}

async function wasDeleted(session: CommandSession, cluster: string, word: string): Promise<boolean> {
  const deletes = ({ command, stages }: Plan): boolean =>
    (command.startsWith('volume rm ') && command.split(/[ /=]/).slice(3).includes(word)) ||
    stages.flat().some((step) => step.kind === 'discard' && step.volumes.some(({ name }) => name === word));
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
