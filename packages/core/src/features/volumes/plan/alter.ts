import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { nameOf, refOf } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import type { Change, Draft, StepOf } from '../../../model/plan.ts';
import { type Attachment, keysOf, type VolumeChange, whereIs } from '../../../model/volume-steps.ts';
import {
  type Backup,
  declarationOf,
  declaredName,
  remaining,
  requireZone,
  type Volume,
} from '../../../model/volume.ts';
import { adviseOnMounting } from './filesystem.ts';
import { draftOf, type VolumeContext, requireAtRest, requireAwake, unable } from './volume-context.ts';

export interface VolumeEdit {
  change: VolumeChange;
  restore?: { backup: Backup; token: string } | undefined;
  /** Undefined leaves it where it is, and null detaches it. */
  to?: { node: Node & { id: string }; device: string | null } | null | undefined;
  force: boolean;
  /** False only on simulated nodes. Anyone may have mounted it on a real one, without Muster. */
  mayBeMounted: boolean;
  /** Whether Muster has reason to think that SSH reaches the cluster. */
  usesSsh: boolean;
}

const changeNames: Record<keyof VolumeChange, string> = {
  sizeGb: 'size',
  type: 'type',
  readOnly: 'read-only',
  name: 'name',
  description: 'description',
  tags: 'tags',
  owner: 'cluster',
  scratch: 'scratch',
};

export function planVolume({ cluster, nodes, volume, traits }: VolumeContext, edit: VolumeEdit): Draft {
  const { key, name } = volume;
  const full = `${volume.clusterName}/${name}`;
  requireAtRest(volume);
  const change = remaining(volume, { ...edit.change, ...(isRepurposed(cluster, volume, edit) && { scratch: false }) });
  if ((edit.change.sizeGb ?? Infinity) < volume.sizeGb)
    throw new MusterError(
      'refused',
      `${full} has ${volume.sizeGb} GB, and a volume cannot shrink. Make a smaller one, and copy the data.`,
    );
  const keys = keysOf(change);
  const barred = keys.find((property) => !traits.changes.includes(property));
  if (barred) throw unable(cluster, `change a volume's ${changeNames[barred]}`);

  const holder = nodes.find(({ id }) => id !== null && id === volume.machineId);
  if (
    volume.machineId !== null &&
    !holder &&
    (edit.to !== undefined || edit.restore || keys.some((property) => !traits.online.includes(property)))
  )
    throw new MusterError(
      'refused',
      `${full} is attached to ${volume.machineId}, which is not a node of ${cluster.name}. Detach it in the cloud's console first.`,
    );
  const from = attachmentOf(volume, holder) ?? pendingAttachment(cluster, nodes, key);
  const isThere = edit.to?.node.id === from?.machineId && (edit.to?.device ?? from?.device) === from?.device;
  const to =
    edit.to === undefined || isThere
      ? from
      : edit.to && { node: refOf(edit.to.node), machineId: edit.to.node.id, device: edit.to.device };
  if (edit.to) requireZone(volume, edit.to.node.zone, edit.to.node.name);

  const moves = to !== from || (to?.machineId ?? null) !== volume.machineId;
  const leaves =
    volume.machineId !== null &&
    (moves || edit.restore !== undefined || keys.some((property) => !traits.online.includes(property)));
  const stranded = to ? undefined : keys.find((property) => traits.attachedOnly?.includes(property));
  if (stranded) throw unable(cluster, `change a detached volume's ${changeNames[stranded]}. Attach it, or add --node`);
  const touched = [leaves ? volume.machineId : undefined, leaves || moves ? to?.machineId : undefined];
  requireAwake(
    { cluster, traits },
    nodes.filter(({ id }) => touched.includes(id)),
  );
  const where = (attachment: Attachment | null): string => (attachment ? whereIs(attachment) : '');
  const lines = [
    ...(leaves ? [`detach from ${where(from)}`] : []),
    ...(edit.restore ? [`OVERWRITE with the backup ${edit.restore.backup.name}`] : []),
    ...keys.flatMap((property) => describe(volume, change, property)),
    ...(to && (leaves || moves)
      ? [`attach ${to === from ? 'again ' : ''}to ${where(to)}${to.device ? ` as ${to.device}` : ''}`]
      : []),
    ...(!to && moves && !leaves ? [`cancel its pending reattachment to ${where(from)}`] : []),
  ];
  const isLive = leaves && holder?.state === 'running';
  const unmount = isLive && !edit.force && edit.mayBeMounted;
  if (unmount && (!cluster.template.login || volume.paths.length === 0))
    throw new MusterError(
      'refused',
      `${full} may be mounted on ${where(from)}, and Muster cannot ${cluster.template.login ? 'tell which of its disks that is' : 'log in there'} to unmount it. ` +
        'Unmount it yourself, then add --force.',
    );
  if (unmount && !edit.usesSsh)
    throw new MusterError(
      'refused',
      `${full} may be mounted on ${where(from)}, and Muster has never logged in to ${cluster.name}, so it cannot unmount it. ` +
        'Unmount it yourself, then add --force.',
    );
  const step: StepOf<'volume'> = {
    kind: 'volume',
    key,
    name,
    from,
    to,
    change,
    unmount,
    ...(edit.restore && { restore: { backup: edit.restore.backup.key, token: edit.restore.token } }),
  };
  const notes = [
    ...(unmount ? [`${where(from)} unmounts it first, and if it is in use nothing is changed.`] : []),
    ...(isLive && edit.force
      ? [`${where(from)} is not asked to unmount it, so any writes that it has not flushed are lost.`]
      : []),
    ...(change.name !== undefined && declarationOf(name, cluster)
      ? [`Its pool declares a volume named ${name}, so \`muster up\` or \`scale\` will make a new, blank one.`]
      : []),
    ...(change.owner && volume.shared ? [adviseOnMounting(cluster, change.name ?? name)] : []),
    ...(change.sizeGb && !volume.shared
      ? ['Its file system does not grow by itself. `muster setup` grows one that a pool mounts.']
      : []),
  ];
  const unmounted = change.owner ? ', and not mounted yet' : '';
  const state = volume.shared ? unmounted : ` and ${to ? `attached to ${where(to)}` : 'detached'}`;
  const now = `${change.owner?.name ?? volume.clusterName}/${change.name ?? name}`;
  return draftOf(
    volume.shared ? { ...cluster, hasFilesystems: true } : cluster,
    {
      stages: lines.length > 0 ? [[step]] : [],
      changes: lines.map((text): Change => ({
        effect: text.startsWith('OVER') ? 'remove' : 'change',
        subject: name,
        text,
      })),
      notes,
      result: `${now} ${lines.length > 0 ? 'is' : 'is already'} ${edit.restore ? 'restored, ' : ''}${change.sizeGb ?? volume.sizeGb} GB${state}.`,
      ...(edit.restore && { nameToType: name }),
    },
    [from, to].flatMap((attachment) => (attachment?.node ? [nameOf(attachment.node)] : [])),
  );
}

/** Whoever renames a scratch volume, or gives it to another node or cluster, means to keep what is on it. */
function isRepurposed(cluster: Cluster, volume: Volume, { change, to }: VolumeEdit): boolean {
  const { name, owner } = remaining(volume, change);
  if (name !== undefined || owner) return true;
  const declared = declarationOf(volume.name, cluster);
  return !!to && (!declared || declaredName(to.node, declared.name) !== volume.name);
}

function describe(volume: Volume, change: VolumeChange, key: keyof VolumeChange): string[] {
  const spell = (value: string | number | boolean | null | undefined): string =>
    typeof value === 'boolean' ? (value ? 'on' : 'off') : typeof value === 'number' ? `${value} GB` : value || '(none)';
  if (key === 'owner') return [`take it over from the former ${volume.clusterName}`];
  if (key === 'scratch') return ['keep it as data from now on'];
  if (key !== 'tags') return [`${changeNames[key]}: ${spell(volume[key])} -> ${spell(change[key])}`];
  return Object.entries(change.tags ?? {}).map(
    ([tag, value]) => `tag ${tag}: ${spell(volume.tags[tag])} -> ${spell(value)}`,
  );
}

function attachmentOf({ machineId, device }: Volume, holder: Node | undefined): Attachment | null {
  return machineId === null ? null : { node: holder ? refOf(holder) : null, machineId, device };
}

/** Where a volume belongs that an operation detached, and did not get as far as attaching again. */
function pendingAttachment({ away }: Cluster, nodes: readonly Node[], key: string): Attachment | null {
  const entry = away?.find((candidate) => candidate.key === key);
  const home = nodes.find(
    ({ pool, number, stray }) => !stray && pool === entry?.node.pool && number === entry.node.number,
  );
  return entry && home?.id ? { node: refOf(home), machineId: home.id, device: entry.device } : null;
}
