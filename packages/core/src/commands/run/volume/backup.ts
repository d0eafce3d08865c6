import { randomUUID } from 'node:crypto';
import { planBackUp, planNothing } from '../../../plan/volume/life.ts';
import type { Handler } from '../../command.ts';
import { depotFor, parseVolume, requireVolume, requireVolumeName } from './lookup.ts';
import { offered, proposeFor, volumeLine } from './offer.ts';

export const backup: Handler = async (session, input) => {
  const word = parseVolume(input.args[0] ?? '');
  const depot = await depotFor(session, word, true);
  const found = requireVolume(depot, word);
  const volume = found.item;
  const stamp = new Date(session.clock.now()).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const name = input.values.get('name') ?? `${volume.name.slice(0, 56)}-${stamp}`;
  requireVolumeName(name, "a backup's");
  const { traits } = await session.clouds.volumes(found.cloud);
  const exists = depot.backups.some(
    ({ item }) => item.volumeKey === volume.key && item.name === name && item.state !== 'failed',
  );
  const proposal = proposeFor(session, found, volumeLine('volume backup', input), (cluster, nodes) =>
    exists
      ? planNothing(cluster, `${word.cluster}/${volume.name} has a backup named ${name} already.`)
      : planBackUp({ cluster, nodes, volume, traits }, { key: randomUUID(), name }),
  );
  return offered(await proposal);
};
