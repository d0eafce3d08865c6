import { grouped } from '../../../base/grouping.ts';
import { formatAge } from '../../../base/wording.ts';
import type { Handler, Result } from '../../../engine/commands/command.ts';
import { listingResult, sitesToList, withCloud } from '../../../engine/commands/listing.ts';
import { noSuchCluster } from '../../../engine/commands/lookup.ts';
import { span, table } from '../../../engine/report/layout.ts';
import type { Line } from '../../../engine/report/report.ts';
import { volumeTones } from '../../../engine/report/states.ts';
import type { CommandSession } from '../../../engine/session.ts';
import { isScratch, sharedStateOf } from '../../../model/volume.ts';
import { type VolumeListing, type Standing, surveyVolumes } from '../survey.ts';

const remarks: Record<Standing, string> = {
  own: '',
  kept: 'kept: its cluster is gone',
  foreign: 'its cluster is not in this store',
};

interface ShownListing extends VolumeListing {
  anyListed: boolean;
}

async function volumeListingOf(
  session: CommandSession,
  name: string | undefined,
  backups: boolean,
): Promise<ShownListing> {
  const { sites } = sitesToList(session);
  const found = await surveyVolumes(session, { backups });
  const all = { ...found, anyListed: found.errors.length < sites.length };
  if (name === undefined) return all;
  const volumeListing = {
    ...all,
    volumes: all.volumes.filter(({ cluster }) => cluster === name),
    backups: all.backups.filter(({ cluster }) => cluster === name),
  };
  const isKnown =
    volumeListing.volumes.length + volumeListing.backups.length + volumeListing.errors.length > 0 ||
    (session.sees(name) && session.snapshot.clusters.get(name));
  if (!isKnown) throw noSuchCluster(session, name);
  return volumeListing;
}

function answer({ errors, anyListed }: ShownListing, json: object, rows: Line[], nothing: string): Result {
  const lines = rows.length > 1 ? rows : [];
  return listingResult({ json, lines, nothing, errors, warnings: errors.map(withCloud), anyListed });
}

/** The keys of the volumes that would be deleted with their nodes. Another store's cluster goes by its recovery metadata. */
async function scratchKeys({ snapshot, clouds }: CommandSession, { volumes }: VolumeListing): Promise<Set<string>> {
  const tagged = volumes.filter(({ item, standing }) => item.scratch && standing !== 'kept');
  const keys = await Promise.all(
    [...grouped(tagged, ({ item }) => item.clusterId)].map(async ([id, members]) => {
      const [first] = members;
      if (!first) return [];
      const owner =
        first.standing === 'own'
          ? snapshot.clusters.get(first.cluster)
          : await (await clouds.open(first.cloud)).readRecoveryMetadata(id);
      return members.flatMap(({ item, machine }) =>
        owner && isScratch(item, owner, machine ? [machine] : []) ? [item.key] : [],
      );
    }),
  );
  return new Set(keys.flat());
}

export const ls: Handler = async (session, { args: [name] }) => {
  const volumeListing = await volumeListingOf(session, name, false);
  const scratch = await scratchKeys(session, volumeListing);
  const volumes = volumeListing.volumes.map(
    ({ item: { clusterName: _, paths: __, ...volume }, cluster, cloud, node, standing }) => ({
      ...volume,
      scratch: scratch.has(volume.key),
      cluster,
      cloud: cloud.name,
      node: node?.name ?? null,
      kept: standing === 'kept',
      createdAt: new Date(volume.createdAt).toISOString(),
    }),
  );
  const rows = volumeListing.volumes.map(({ item, cluster, node, standing }) => [
    `${cluster}/${item.name}`,
    span(sharedStateOf(item), volumeTones[sharedStateOf(item)]),
    `${item.sizeGb} GB`,
    item.type,
    item.zone,
    node?.name ?? item.machineId,
    item.device,
    item.id.split('/').at(-1) ?? null,
    [
      item.shared && 'file system',
      remarks[standing],
      scratch.has(item.key) && 'scratch',
      item.readOnly && 'read-only',
      item.reason,
      item.description,
    ]
      .filter(Boolean)
      .join('; '),
  ]);
  const lines = table(['VOLUME', 'STATE', 'SIZE', 'TYPE', 'ZONE', 'NODE', 'DEVICE', 'ID'], rows);
  return answer(
    volumeListing,
    { volumes },
    lines,
    'No volumes. Make one with `muster volume create CLUSTER/NAME --size GB`.',
  );
};

export const backups: Handler = async (session, { args: [name] }) => {
  const volumeListing = await volumeListingOf(session, name, true);
  const json = volumeListing.backups.map(
    ({ item: { id, name, volumeName, state, sizeGb, createdAt }, cluster, cloud }) => ({
      name,
      cluster,
      volume: volumeName,
      id,
      sizeGb,
      state,
      cloud: cloud.name,
      createdAt: new Date(createdAt).toISOString(),
    }),
  );
  const now = session.clock.now();
  const rows = volumeListing.backups.map(({ item, cluster }) => [
    item.name,
    `${cluster}/${item.volumeName}`,
    item.state,
    `${item.sizeGb} GB`,
    item.id.split('/').at(-1) ?? null,
    formatAge(now - item.createdAt),
  ]);
  const lines = table(['BACKUP', 'VOLUME', 'STATE', 'SIZE', 'ID', 'AGE'], rows);
  return answer(
    volumeListing,
    { backups: json },
    lines,
    'No backups. Make one with `muster volume backup CLUSTER/NAME`.',
  );
};
