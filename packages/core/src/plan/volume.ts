import type { Cluster } from '../model/cluster.ts';
import { MusterError } from '../model/errors.ts';
import { nameOf, refOf } from '../model/names.ts';
import type { Change, Draft, StepOf } from '../model/plan.ts';
import type { Node } from '../model/view.ts';
import { type Backup, remaining, type Volume } from '../model/volume.ts';
import type { Berth, VolumeChange } from '../model/volume-steps.ts';
import type { VolumeTraits } from '../providers/volumes.ts';
import { requireZone } from './equip.ts';

/** A volume, and the cluster whose lock covers a change to it. */
export interface Holding {
  cluster: Cluster;
  nodes: readonly Node[];
  volume: Volume;
  traits: VolumeTraits;
}

export interface Wish {
  change: VolumeChange;
  restore?: { backup: Backup; token: string } | undefined;
  /** Undefined leaves it where it is, and null detaches it. */
  to?: { node: Node & { id: string }; device: string | null } | null | undefined;
  force: boolean;
}

const changeNames: Record<keyof VolumeChange, string> = {
  sizeGb: 'size',
  type: 'type',
  readOnly: 'read-only',
  name: 'name',
  description: 'description',
  tags: 'tags',
  owner: 'cluster',
};

function draftOf(
  cluster: Cluster,
  rest: Pick<Draft, 'stages' | 'changes' | 'notes' | 'result' | 'nameToType'>,
  nodes: string[] = [],
): Draft {
  return { cluster: { ...cluster, hasVolumes: true }, scope: { pools: [], nodes }, ...rest };
}

export function planVolume({ cluster, nodes, volume, traits }: Holding, wish: Wish): Draft {
  const { key, name } = volume;
  const full = `${volume.clusterName}/${name}`;
  requireAtRest(volume);
  const change = remaining(volume, wish.change);
  if ((wish.change.sizeGb ?? Infinity) < volume.sizeGb)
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
    (wish.to !== undefined || wish.restore || keys.some((property) => !traits.online.includes(property)))
  )
    throw new MusterError(
      'refused',
      `${full} is attached to ${volume.machineId}, which is no node of ${cluster.name}. Detach it in the cloud's console first.`,
    );
  const from = berthOf(volume, holder) ?? wayBack(cluster, nodes, key);
  const isThere = wish.to?.node.id === from?.machineId && (wish.to?.device ?? from?.device) === from?.device;
  const to =
    wish.to === undefined || isThere
      ? from
      : wish.to && { node: refOf(wish.to.node), machineId: wish.to.node.id, device: wish.to.device };
  if (wish.to) requireZone(volume, wish.to.node.zone, wish.to.node.name);

  const moves = to !== from || (to?.machineId ?? null) !== volume.machineId;
  const leaves =
    volume.machineId !== null &&
    (moves || wish.restore !== undefined || keys.some((property) => !traits.online.includes(property)));
  const stranded = to ? undefined : keys.find((property) => traits.attachedOnly?.includes(property));
  if (stranded) throw unable(cluster, `change a detached volume's ${changeNames[stranded]}. Attach it, or add --node`);
  const touched = [leaves ? volume.machineId : undefined, leaves || moves ? to?.machineId : undefined];
  requireAwake(
    { cluster, traits },
    nodes.filter(({ id }) => touched.includes(id)),
  );
  const where = (berth: Berth | null): string => (berth?.node ? nameOf(berth.node) : (berth?.machineId ?? ''));
  const lines = [
    ...(leaves ? [`detach from ${where(from)}`] : []),
    ...(wish.restore ? [`OVERWRITE with the backup ${wish.restore.backup.name}`] : []),
    ...keys.flatMap((property) => describe(volume, change, property)),
    ...(to && (leaves || moves)
      ? [`attach ${to === from ? 'again ' : ''}to ${where(to)}${to.device ? ` as ${to.device}` : ''}`]
      : []),
    ...(!to && moves && !leaves ? [`no longer bring it back to ${where(from)}`] : []),
  ];
  const isLive = leaves && holder?.state === 'running';
  const unmount = isLive && cluster.readiness !== undefined && !wish.force;
  const step: StepOf<'volume'> = {
    kind: 'volume',
    key,
    name,
    from,
    to,
    change,
    unmount,
    ...(wish.restore && { restore: { backup: wish.restore.backup.key, token: wish.restore.token } }),
  };
  const notes = [
    ...(isLive
      ? [
          unmount
            ? `${where(from)} unmounts it first, and if it is in use nothing is changed.`
            : `Unmount it on ${where(from)} first, or data may be lost.`,
        ]
      : []),
    ...(change.sizeGb ? ['Its file system does not grow by itself. `muster setup` grows one that a pool mounts.'] : []),
  ];
  const state = to ? `attached to ${where(to)}` : 'detached';
  const now = `${change.owner?.name ?? volume.clusterName}/${change.name ?? name}`;
  return draftOf(
    cluster,
    {
      stages: lines.length > 0 ? [[step]] : [],
      changes: lines.map((text): Change => ({
        effect: text.startsWith('OVER') ? 'remove' : 'change',
        subject: name,
        text,
      })),
      notes,
      result: `${now} ${lines.length > 0 ? 'is' : 'is already'} ${wish.restore ? 'restored, ' : ''}${change.sizeGb ?? volume.sizeGb} GB and ${state}.`,
      ...(wish.restore && { nameToType: name }),
    },
    [from, to].flatMap((berth) => (berth?.node ? [nameOf(berth.node)] : [])),
  );
}

/** Of nodes that are to take a volume or give one up. */
export function requireAwake({ cluster, traits }: Pick<Holding, 'cluster' | 'traits'>, nodes: readonly Node[]): void {
  const off = traits.needsRunningNode ? nodes.find(({ state }) => state === 'stopped') : undefined;
  if (!off) return;
  const fix = `Start it with \`muster power on ${cluster.name}/${off.name}\``;
  throw unable(cluster, `attach or detach a volume while ${off.name} is off. ${fix}`);
}

export function keysOf(change: VolumeChange): (keyof VolumeChange)[] {
  return (['sizeGb', 'type', 'readOnly', 'name', 'description', 'tags', 'owner'] as const).filter(
    (key) => change[key] !== undefined,
  );
}

function describe(volume: Volume, change: VolumeChange, key: keyof VolumeChange): string[] {
  const spell = (value: string | number | boolean | null | undefined): string =>
    typeof value === 'boolean' ? (value ? 'on' : 'off') : typeof value === 'number' ? `${value} GB` : value || '(none)';
  if (key === 'owner') return [`take it over from the former ${volume.clusterName}`];
  if (key !== 'tags') return [`${changeNames[key]}: ${spell(volume[key])} -> ${spell(change[key])}`];
  return Object.entries(change.tags ?? {}).map(
    ([tag, value]) => `tag ${tag}: ${spell(volume.tags[tag])} -> ${spell(value)}`,
  );
}

function berthOf({ machineId, device }: Volume, holder: Node | undefined): Berth | null {
  return machineId === null ? null : { node: holder ? refOf(holder) : null, machineId, device };
}

/** Where a volume belongs that an operation detached, and did not get as far as attaching again. */
function wayBack({ away }: Cluster, nodes: readonly Node[], key: string): Berth | null {
  const entry = away?.find((candidate) => candidate.key === key);
  const home = nodes.find(
    ({ pool, number, stray }) => !stray && pool === entry?.node.pool && number === entry.node.number,
  );
  return entry && home?.id ? { node: refOf(home), machineId: home.id, device: entry.device } : null;
}

function requireAtRest({ clusterName, name, state, reason }: Volume): void {
  if (state === 'available' || state === 'attached') return;
  const fix = state === 'failed' ? 'It can only be removed.' : 'Try again once that has ended.';
  throw new MusterError('refused', `${clusterName}/${name} is ${state}${reason ? ` (${reason})` : ''}. ${fix}`);
}

export function unable({ cloud }: Cluster, what: string): MusterError {
  return new MusterError('refused', `${cloud.name} (${cloud.provider}) cannot ${what}.`);
}

export function planCreate(
  cluster: Cluster,
  { key, name }: Pick<Volume, 'key' | 'name'>,
  create: NonNullable<StepOf<'volume'>['create']>,
  details: { backup: Backup | null; node: (Node & { id: string }) | null },
): Draft {
  const { backup, node } = details;
  const facts = [
    `${create.sizeGb} GB`,
    create.type,
    create.zone && `in ${create.zone}`,
    backup && `from the backup ${backup.name}`,
  ];
  const to = node && { node: refOf(node), machineId: node.id, device: null };
  return draftOf(
    cluster,
    {
      stages: [[{ kind: 'volume', key, name, create, from: null, to, change: {}, unmount: false }]],
      changes: [
        {
          effect: 'add',
          subject: name,
          text: `create ${facts.filter(Boolean).join(', ')}${node ? `, and attach to ${node.name}` : ''}`,
        },
      ],
      notes: [],
      result: `${cluster.name}/${name} is ${create.sizeGb} GB and ${node ? `attached to ${node.name}` : 'ready to attach'}.`,
    },
    node ? [node.name] : [],
  );
}

export function planNothing(cluster: Cluster, result: string): Draft {
  return draftOf(cluster, { stages: [], changes: [], notes: [], result });
}

export function planBackUp({ cluster, volume, traits }: Holding, backup: Pick<Backup, 'key' | 'name'>): Draft {
  if (traits.backups === 'none') throw unable(cluster, 'back a volume up');
  requireAtRest(volume);
  const { key, name, sizeGb, machineId } = volume;
  return draftOf(cluster, {
    stages: [[{ kind: 'backUp', key, name, backup }]],
    changes: [{ effect: 'add', subject: name, text: `back up ${sizeGb} GB as ${backup.name}` }],
    notes: machineId === null ? [] : ['It is attached, so the backup is as a power cut would leave it.'],
    result: `${volume.clusterName}/${name} is backed up as ${backup.name}.`,
  });
}

export function planDelete({ cluster, nodes, volume, traits }: Holding, backups: readonly Backup[]): Draft {
  const { key, name, clusterName, sizeGb, machineId } = volume;
  if (machineId !== null) {
    const holder = nodes.find(({ id }) => id === machineId)?.name ?? machineId;
    throw new MusterError(
      'refused',
      `${clusterName}/${name} is attached to ${holder}. Detach it first with \`muster volume detach ${clusterName}/${name}\`.`,
    );
  }
  const names = backups.map((backup) => backup.name).join(', ');
  const isBound = traits.backups === 'bound';
  return draftOf(cluster, {
    stages: [[{ kind: 'discard', volumes: [{ key, name, machineId }] }]],
    changes: [
      { effect: 'remove', subject: name, text: `DELETE ${sizeGb} GB` },
      ...(names
        ? [
            {
              effect: isBound ? 'remove' : 'keep',
              subject: 'backups',
              text: `${isBound ? 'DELETE' : 'keep'} ${names}`,
            } as const,
          ]
        : []),
    ],
    notes: ['This cannot be undone.'],
    result: `${clusterName}/${name} is deleted.`,
    nameToType: name,
  });
}

export function planDropBackup(cluster: Cluster, { key, name, clusterName, volumeName }: Backup): Draft {
  return draftOf(cluster, {
    stages: [[{ kind: 'dropBackup', key, name }]],
    changes: [{ effect: 'remove', subject: volumeName, text: `DELETE the backup ${name}` }],
    notes: ['This cannot be undone.'],
    result: `The backup ${name} of ${clusterName}/${volumeName} is deleted.`,
    nameToType: name,
  });
}
