import { randomUUID } from 'node:crypto';
import type { Handler } from '../../../engine/commands/command.ts';
import { offered } from '../../../engine/commands/results.ts';
import { refuseForFilesystem } from '../plan/filesystem.ts';
import { planBackUp, planNothing } from '../plan/life.ts';
import { parseVolume, requireVolume, requireVolumeName, volumeListingFor } from './lookup.ts';
import { proposeFor, volumeLine } from './offer.ts';

export const backup: Handler = async (session, input) => {
  const word = parseVolume(input.args[0] ?? '');
  const volumeListing = await volumeListingFor(session, word, true);
  const found = requireVolume(volumeListing, word);
  const volume = found.item;
  refuseForFilesystem(volume, 'back up');
  const stamp = new Date(session.clock.now()).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const name = input.values.get('name') ?? `${volume.name.slice(0, 56)}-${stamp}`;
  requireVolumeName(name, "a backup's");
  const { traits } = await session.clouds.volumes(found.cloud);
  const exists = volumeListing.backups.some(
    ({ item }) => item.volumeKey === volume.key && item.name === name && item.state !== 'failed',
  );
  const proposal = proposeFor(session, found, volumeLine('volume backup', input), (cluster, nodes) =>
    exists
      ? planNothing(cluster, `${word.cluster}/${volume.name} has a backup named ${name} already.`)
      : planBackUp({ cluster, nodes, volume, traits }, { key: randomUUID(), name }),
  );
  return offered(await proposal);
};
