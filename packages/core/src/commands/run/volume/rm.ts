import { planDelete, planDropBackup } from '../../../plan/volume/life.ts';
import type { Handler } from '../../command.ts';
import { noPlans } from '../../no-plans.ts';
import { depotFor, findBackup, findVolume, parseVolume } from './lookup.ts';
import { offered, proposeFor, volumeLine } from './offer.ts';

export const rm: Handler = async (session, input) => {
  const word = parseVolume(input.args[0] ?? '');
  const depot = await depotFor(session, word, true);
  const found = findVolume(depot, word);
  const command = volumeLine('volume rm', input);
  const backups = depot.backups.filter(
    ({ item, cluster }) =>
      item.volumeKey === found?.item.key || (cluster === word.cluster && item.volumeName === word.name),
  );
  const doomed = input.values.get('backup');
  const backup = doomed === undefined ? undefined : findBackup(backups, doomed);
  if (backup)
    return offered(await proposeFor(session, backup, command, (cluster) => planDropBackup(cluster, backup.item)));
  if (found && doomed === undefined) {
    const { traits } = await session.clouds.volumes(found.cloud);
    const own = backups.flatMap(({ item }) => (item.volumeKey === found.item.key ? [item] : []));
    return offered(
      await proposeFor(session, found, command, (cluster, nodes) =>
        planDelete({ cluster, nodes, volume: found.item, traits }, own),
      ),
    );
  }
  return noPlans(
    `There is no ${doomed === undefined ? 'volume' : `backup ${doomed} of`} ${word.cluster}/${word.name}. Nothing to change.`,
  );
};
