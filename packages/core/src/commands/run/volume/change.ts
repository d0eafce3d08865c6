import { randomUUID } from 'node:crypto';
import type { Proposal } from '../../../apply/start.ts';
import { flag, gigabytes } from '../../../config/values.ts';
import { MusterError } from '../../../model/errors.ts';
import { withTagEdits } from '../../../model/tags.ts';
import { nodesOf } from '../../../model/view.ts';
import type { VolumeChange } from '../../../model/volume-steps.ts';
import {
  keysOf,
  planBackUp,
  planCreate,
  planDelete,
  planDropBackup,
  planNothing,
  planVolume,
  requireAwake,
  unable,
} from '../../../plan/volume.ts';
import { isSamePlace } from '../../../providers/clouds.ts';
import { paragraph } from '../../../report/layout.ts';
import type { Session } from '../../../session.ts';
import { type Depot, surveyVolumes } from '../../../watch/volumes.ts';
import type { Handler, Input, Result } from '../../command.ts';
import { lineOf, valueOf } from '../../line.ts';
import { findCluster } from '../../lookup.ts';
import { propose } from '../../propose.ts';
import { tagEditsOf } from '../../tag-edits.ts';
import {
  depotFor,
  findBackup,
  findVolume,
  parseVolume,
  proposeFor,
  requireBackup,
  requireNode,
  requireVolume,
  requireVolumeName,
} from './lookup.ts';

const flags = [
  'size',
  'type',
  'read-only',
  'name',
  'description',
  'tag',
  'untag',
  'device',
  'node',
  'restore',
  'from-backup',
  'backup',
  'force',
];

const offered = (proposal: Proposal): Result => ({ kind: 'proposals', proposals: [proposal], warnings: [] });

function requireFree({ volumes }: Depot, clusterId: string, cluster: string, name: string): void {
  if (volumes.some(({ item }) => item.clusterId === clusterId && item.name === name))
    throw new MusterError(
      'usage',
      `${cluster} has a volume named ${name} already. Rename one of the two with \`muster volume set\`.`,
    );
}

export const create: Handler = async (session, input) => {
  const { args, values } = input;
  const { cluster: owner, name } = parseVolume(args[0] ?? '');
  requireVolumeName(name);
  const [given, source, word] = [valueOf(input, 'size', gigabytes), values.get('from-backup'), values.get('node')];
  if (given === undefined && source === undefined) throw new MusterError('usage', 'Say how large, as in --size 100.');
  const cluster = findCluster(session, owner);
  const volumes = await session.clouds.volumes(cluster.cloud);
  if (source !== undefined && !volumes.traits.createsFromBackup)
    throw unable(cluster, 'make a new volume from a backup');

  const proposal = propose(session, cluster, lineOf('volume create', input, flags), async ({ inventory }) => {
    const depot = await surveyVolumes(session, { cloud: cluster.cloud, backups: source !== undefined });
    for (const { kind, message } of depot.errors) throw new MusterError(kind, message);
    const backup = source === undefined ? null : requireBackup(depot.backups, source);
    const sizeGb = given ?? backup?.sizeGb ?? 0;
    if (backup && sizeGb < backup.sizeGb)
      throw new MusterError(
        'usage',
        `The backup ${backup.name} holds ${backup.sizeGb} GB. Give a --size of at least that.`,
      );
    const wish = {
      sizeGb,
      type: values.get('type') ?? null,
      description: values.get('description') ?? '',
      tags: withTagEdits({}, tagEditsOf(input)),
    };
    const twin = depot.volumes.find(({ item }) => item.clusterId === cluster.id && item.name === name);
    const isSame =
      twin?.item.sizeGb === sizeGb &&
      (wish.type ?? twin.item.type) === twin.item.type &&
      (word ?? twin.node?.name) === twin.node?.name;
    if (isSame && !backup) return planNothing(cluster, `${owner}/${name} exists already, with ${sizeGb} GB.`);
    if (twin)
      throw new MusterError(
        'usage',
        `${owner}/${name} exists, with ${twin.item.sizeGb} GB. Change it with \`muster volume set\`, or choose another name.`,
      );

    await volumes.check(wish);
    const node = word === undefined ? null : requireNode(cluster, nodesOf(cluster, inventory.machines), word);
    requireAwake({ cluster, traits: volumes.traits }, node ? [node] : []);
    const zone = await volumes.zoneOf(cluster, node?.pool ?? cluster.template.pools[0]?.name ?? '');
    const spec = {
      ...wish,
      zone: zone === null ? null : (node?.zone ?? zone),
      scratch: false,
      fromBackup: backup?.key ?? null,
    };
    return planCreate(cluster, { key: randomUUID(), name }, spec, { backup, node });
  });
  return offered(await proposal);
};

interface Request {
  change?: VolumeChange;
  /** A node, perhaps with its cluster. Null detaches. */
  node?: string | null | undefined;
  restore?: string | undefined;
}

async function alter(
  session: Session,
  command: string,
  input: Input,
  { change = {}, node, restore }: Request,
): Promise<Result> {
  const word = parseVolume(input.args[0] ?? '');
  const depot = await depotFor(session, word, restore !== undefined);
  const found = requireVolume(depot, word);
  const volume = found.item;
  const volumes = await session.clouds.volumes(found.cloud);
  const device = input.values.get('device') ?? null;

  const [ownerName = word.cluster, nodeWord = node] = node?.includes('/') ? node.split('/', 2) : [];
  const heir = typeof node === 'string' ? findCluster(session, ownerName) : null;
  const takesOver = heir !== null && heir.id !== volume.clusterId;
  if (
    takesOver &&
    (found.standing !== 'kept' || !isSamePlace(heir.cloud, found.cloud) || heir.account !== found.account)
  ) {
    const cause =
      found.standing === 'kept'
        ? `is on ${found.cloud.name}, and ${heir.name} is not`
        : 'belongs to a cluster that still exists';
    throw new MusterError('refused', `${word.cluster}/${volume.name} ${cause}, so ${heir.name} cannot take it over.`);
  }
  const owner = takesOver ? { id: heir.id, name: heir.name } : undefined;
  if (owner || (change.name ?? volume.name) !== volume.name)
    requireFree(depot, owner?.id ?? volume.clusterId, owner?.name ?? word.cluster, change.name ?? volume.name);
  const { sizeGb, type, description, tags } = change;
  await volumes.check(
    { sizeGb, type, description, tags: tags && withTagEdits({}, tags), device: device ?? undefined },
    volume,
  );

  const under = owner ? { ...found, standing: 'own' as const, cluster: owner.name } : found;
  const proposal = proposeFor(session, under, lineOf(command, input, flags), (cluster, nodes) => {
    if (restore !== undefined && volumes.traits.backups === 'none') throw unable(cluster, 'restore a volume');
    const own = depot.backups.filter(({ item }) => item.volumeKey === volume.key);
    const backup = restore === undefined ? undefined : requireBackup(own, restore);
    if (backup && volumes.traits.restoresNewestOnly && own.some(({ item }) => item.createdAt > backup.createdAt))
      throw unable(
        cluster,
        "restore any backup but a volume's newest. Remove the later ones, or use `muster volume create --from-backup`",
      );
    return planVolume(
      { cluster, nodes, volume, traits: volumes.traits },
      {
        change: { ...change, owner },
        restore: backup && { backup, token: randomUUID() },
        to: typeof nodeWord === 'string' ? { node: requireNode(cluster, nodes, nodeWord), device } : nodeWord,
        force: input.switches.has('force'),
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
  const proposal = proposeFor(session, found, lineOf('volume backup', input, flags), (cluster, nodes) =>
    exists
      ? planNothing(cluster, `${word.cluster}/${volume.name} has a backup named ${name} already.`)
      : planBackUp({ cluster, nodes, volume, traits }, { key: randomUUID(), name }),
  );
  return offered(await proposal);
};

export const rm: Handler = async (session, input) => {
  const word = parseVolume(input.args[0] ?? '');
  const depot = await depotFor(session, word, true);
  const found = findVolume(depot, word);
  const command = lineOf('volume rm', input, flags);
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
  const lines = paragraph(
    `There is no ${doomed === undefined ? 'volume' : `backup ${doomed} of`} ${word.cluster}/${word.name}. Nothing to change.`,
  );
  return { kind: 'report', report: { json: { plans: [], operations: [] }, lines, warnings: [], outcome: 'done' } };
};
