import { volumeItem } from '../../engine/cost/items.ts';
import { dropFormer, formerClusters, formerOf, recordKept, type VolumeListing } from '../../engine/cost/ledger/kept.ts';
import type { Waste, WasteSite } from '../../engine/cost/waste.ts';
import type { CommandSession } from '../../engine/session.ts';
import { managedOf } from '../../model/filesystem.ts';
import type { Backup, Volume } from '../../model/volume.ts';
import { mayHoldFilesystems } from './may-hold-filesystems.ts';
import { type Found, surveyCloud } from './survey.ts';

/** The volumes that no machine has, the file systems that no cluster uses, and all backups, but for those of another store's clusters. */
export async function volumeWaste(session: CommandSession, { cloud, survey, only }: WasteSite): Promise<Waste[]> {
  const listedAt = session.clock.now();
  const filesystems = await mayHoldFilesystems(session, cloud);
  const { volumes, backups } = await surveyCloud(session, cloud, [], { backups: true, filesystems }, survey);
  await startCounting(session, volumes, { listedAt, hasFilesystems: filesystems });
  const isMeant = ({ cluster, standing }: Found<unknown>): boolean =>
    standing !== 'foreign' && session.sees(cluster) && cluster === (only ?? cluster);
  // A cluster's name is used again, and `volume rm` takes a name for the live cluster's volume.
  const wordFor = <T extends Volume | Backup>(one: Found<T>, all: readonly Found<T>[]): string =>
    all.some((other) => other !== one && other.cluster === one.cluster && other.item.name === one.item.name)
      ? (one.item.id.split('/').at(-1) ?? one.item.id)
      : one.item.name;

  // One that a cluster declares is about to be connected, or lacks only an `up`.
  const isInUse = ({ item, cluster, standing }: Found<Volume>): boolean => {
    if (!item.shared) return item.machineId !== null;
    const record = standing === 'own' ? session.snapshot.clusters.inspect(cluster)?.record : null;
    return item.shared.connected || managedOf(record?.template ?? {}).some(({ name }) => name === item.name);
  };
  const unused = volumes.filter((found) => !isInUse(found) && ['available', 'failed'].includes(found.item.state));
  return [
    ...unused.filter(isMeant).map((found): Waste => ({
      kind: 'volume',
      cluster: found.cluster,
      names: [found.item.name],
      what: `${found.item.sizeGb} GB ${found.item.shared ? 'file system' : 'volume'}`,
      items: [volumeItem(found.item)],
      remedy: { command: ['volume', 'rm', `${found.cluster}/${wordFor(found, volumes)}`] },
    })),
    ...backups.filter(isMeant).map((found): Waste => ({
      kind: 'backup',
      cluster: found.cluster,
      names: [found.item.name],
      what: `${found.item.sizeGb} GB backup`,
      items: [{ good: { kind: 'backup' }, pool: null, count: found.item.sizeGb }],
      remedy: {
        command: ['volume', 'rm', `${found.cluster}/${found.item.volumeName}`, '--backup', wordFor(found, backups)],
      },
    })),
  ];
}

/** Only this listing covers every cloud, so it finds the kept volumes that the store has no note of. */
async function startCounting(
  session: CommandSession,
  all: readonly Found<Volume>[],
  listing: Pick<VolumeListing, 'listedAt' | 'hasFilesystems'>,
): Promise<void> {
  const noted = new Map((await formerClusters(session.store)).map((former) => [former.id, former]));
  const kept = new Map(
    all.flatMap((found) => (found.standing === 'kept' ? [[found.item.clusterId, found] as const] : [])),
  );
  const volumes = all.map(({ item }) => item);
  // A listing that was briefly empty may have had a live cluster taken for gone, and may still show one that is.
  for (const id of new Set(volumes.map(({ clusterId }) => clusterId)))
    if (noted.has(id) && !kept.has(id) && (await session.store.ledgers.read(id)).lines[0]?.event !== 'destroyed')
      await dropFormer(session.store, id);
  for (const [id, { cluster: name, cloud, account }] of kept) {
    const former = noted.get(id) ?? formerOf({ id, name, cloud, account, createdBy: 'unknown' }, false);
    await recordKept(session, former, { cloud, account, volumes, ...listing });
  }
}
