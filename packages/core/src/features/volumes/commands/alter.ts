import { randomUUID } from 'node:crypto';
import { MusterError } from '../../../base/errors.ts';
import { requireCloudTagsKept } from '../../../cloud/cloud-tags.ts';
import { flag, gigabytes } from '../../../cloud/config/values.ts';
import { isSamePlace } from '../../../engine/clouds.ts';
import type { Handler, Input, Result } from '../../../engine/commands/command.ts';
import { valueOf } from '../../../engine/commands/line.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { offered } from '../../../engine/commands/results.ts';
import { tagEditsOf } from '../../../engine/commands/tag-edits.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Node } from '../../../model/node.ts';
import { withTagEdits } from '../../../model/tags.ts';
import { keysOf, type VolumeChange } from '../../../model/volume-steps.ts';
import { requireZone, type Volume } from '../../../model/volume.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { planVolume } from '../plan/alter.ts';
import { filesystemTraits, refuseForFilesystem, requireChangeable } from '../plan/filesystem.ts';
import { unable } from '../plan/volume-context.ts';
import type { VolumeListing } from '../survey.ts';
import { usesSsh } from '../uses-ssh.ts';
import {
  parseVolume,
  requireBackup,
  requireNode,
  requireVolume,
  requireVolumeName,
  volumeListingFor,
  type VolumeWord,
} from './lookup.ts';
import { proposeFor, volumeLine } from './offer.ts';

function requireFree({ volumes }: VolumeListing, clusterId: string, cluster: string, name: string): void {
  const other = volumes.find(({ item }) => item.clusterId === clusterId && item.name === name);
  if (other)
    throw new MusterError(
      'usage',
      `${cluster} has a ${other.item.shared ? 'file system' : 'volume'} named ${name} already. Rename one of the two with \`muster volume set\`.`,
    );
}

function requireFreeDevice({ volumes }: VolumeListing, key: string, node: Node, device: string | null): void {
  const other = volumes.find(({ item }) => item.key !== key && item.machineId === node.id && item.device === device);
  if (other && device !== null)
    throw new MusterError(
      'usage',
      `${node.name} has ${other.item.name} as ${device}. Choose another --device, or none.`,
    );
}

interface Request {
  change?: VolumeChange;
  /** A node, perhaps with its cluster. Null detaches. */
  node?: string | null | undefined;
  restore?: string | undefined;
}

/** The cluster and the node that a word names. A file system goes to a whole cluster. */
function destinationOf(
  session: CommandSession,
  { cluster }: VolumeWord,
  { shared }: Volume,
  word: Request['node'],
): [cluster: string, node: Request['node']] {
  if (shared && word && session.sees(word) && session.snapshot.clusters.get(word)) return [word, undefined];
  const [owner = cluster, node = word] = word?.includes('/') ? word.split('/', 2) : [];
  return [owner, node];
}

async function alter(
  session: CommandSession,
  command: string,
  input: Input,
  { change = {}, node, restore }: Request,
): Promise<Result> {
  const word = parseVolume(input.args[0] ?? '');
  const volumeListing = await volumeListingFor(session, word, restore !== undefined);
  const found = requireVolume(volumeListing, word);
  const volume = found.item;
  const [ownerName, nodeWord] = destinationOf(session, word, volume, node);
  if (nodeWord !== undefined) refuseForFilesystem(volume, nodeWord === null ? 'detach' : 'attach');
  if (restore !== undefined) refuseForFilesystem(volume, 'restore');
  requireCloudTagsKept(found.cloud, change.tags);
  const volumes = await session.clouds.volumes(found.cloud);
  const device = input.values.get('device') ?? null;

  const newOwner = typeof node === 'string' ? findCluster(session, ownerName) : null;
  const takesOver = newOwner !== null && newOwner.id !== volume.clusterId;
  if (
    takesOver &&
    (found.standing !== 'kept' || !isSamePlace(newOwner.cloud, found.cloud) || newOwner.account !== found.account)
  ) {
    const cause =
      found.standing === 'kept'
        ? `is on ${found.cloud.name}, and ${newOwner.name} is not`
        : 'belongs to a cluster that still exists';
    throw new MusterError(
      'refused',
      `${word.cluster}/${volume.name} ${cause}, so ${newOwner.name} cannot take it over.`,
    );
  }
  const owner = takesOver ? { id: newOwner.id, name: newOwner.name } : undefined;
  if (owner || (change.name ?? volume.name) !== volume.name)
    requireFree(volumeListing, owner?.id ?? volume.clusterId, owner?.name ?? word.cluster, change.name ?? volume.name);
  const { sizeGb, type, description, tags } = change;
  await volumes.check(
    { sizeGb, type, description, tags: tags && withTagEdits({}, tags), device: device ?? undefined },
    volume,
  );

  const under = owner ? { ...found, standing: 'own' as const, cluster: owner.name } : found;
  const proposal = proposeFor(session, under, volumeLine(command, input), async (cluster, nodes) => {
    requireChangeable(cluster, volume, change);
    if (restore !== undefined && volumes.traits.backups === 'none') throw unable(cluster, 'restore a volume');
    const own = volumeListing.backups.filter(({ item }) => item.volumeKey === volume.key);
    const backup = restore === undefined ? undefined : requireBackup(own, restore);
    if (backup && volumes.traits.restoresNewestOnly && own.some(({ item }) => item.createdAt > backup.createdAt))
      throw unable(
        cluster,
        "restore any backup but a volume's newest. Remove the later ones, or use `muster volume create --from-backup`",
      );
    const to = typeof nodeWord === 'string' ? { node: requireNode(cluster, nodes, nodeWord), device } : nodeWord;
    if (to) requireFreeDevice(volumeListing, volume.key, to.node, device);
    // A node in no zone can take only a volume in none.
    if (to?.node.zone === null) requireZone(volume, await volumes.zoneOf(cluster, to.node.pool), to.node.name);
    return planVolume(
      { cluster, nodes, volume, traits: volume.shared ? filesystemTraits : volumes.traits },
      {
        change: { ...change, owner },
        restore: backup && { backup, token: randomUUID() },
        to,
        force: input.switches.has('force'),
        mayBeMounted: !definitionOf(cluster.cloud.provider).simulated,
        usesSsh: await usesSsh(session, cluster),
      },
    );
  });
  return offered(await proposal);
}

export const attach: Handler = (session, input) => alter(session, 'volume attach', input, { node: input.args[1] });

export const detach: Handler = (session, input) => alter(session, 'volume detach', input, { node: null });

export const restore: Handler = (session, input) => alter(session, 'volume restore', input, { restore: input.args[1] });

export const set: Handler = async (session, input) => {
  const { values } = input;
  const tags = tagEditsOf(input);
  const change = {
    sizeGb: valueOf(input, 'size', gigabytes),
    type: values.get('type'),
    readOnly: valueOf(input, 'read-only', flag),
    name: values.get('name'),
    description: values.get('description'),
    tags: Object.keys(tags).length > 0 ? tags : undefined,
  };
  if (change.name !== undefined) requireVolumeName(change.name);
  const request = { change, node: values.get('node'), restore: values.get('restore') };
  if (keysOf(change).length === 0 && !request.node && !request.restore)
    throw new MusterError('usage', 'Say what to change, such as --size 200. See `muster help volume set`.');
  return alter(session, 'volume set', input, request);
};
