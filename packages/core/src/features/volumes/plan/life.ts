import { dayMs } from '../../../base/clock.ts';
import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { refOf } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import type { Draft, StepOf } from '../../../model/plan.ts';
import type { Backup, Volume } from '../../../model/volume.ts';
import { requireUnmounted } from './filesystem.ts';
import { draftOf, type VolumeContext, requireAtRest, unable } from './volume-context.ts';

// Making and deleting volumes and their backups.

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

export function planBackUp({ cluster, volume, traits }: VolumeContext, backup: Pick<Backup, 'key' | 'name'>): Draft {
  if (traits.backups === 'none') throw unable(cluster, 'back a volume up');
  requireAtRest(volume);
  const { key, name, sizeGb, machineId } = volume;
  return draftOf(cluster, {
    stages: [[{ kind: 'backUp', key, name, backup }]],
    changes: [{ effect: 'add', subject: backup.name, text: `back up ${name} (${sizeGb} GB)` }],
    notes:
      machineId === null
        ? []
        : ['It is attached, so the backup is crash-consistent: it lacks writes that the node has not flushed.'],
    result: `${volume.clusterName}/${name} is backed up as ${backup.name}.`,
    // The first snapshot of a large volume takes hours.
    allowanceMs: dayMs,
  });
}

export function planDelete({ cluster, nodes, volume, traits }: VolumeContext, backups: readonly Backup[]): Draft {
  const { key, name, clusterName, sizeGb, machineId } = volume;
  if (machineId !== null) {
    const holder = nodes.find(({ id }) => id === machineId)?.name ?? machineId;
    throw new MusterError(
      'refused',
      `${clusterName}/${name} is attached to ${holder}. Detach it first with \`muster volume detach ${clusterName}/${name}\`.`,
    );
  }
  requireUnmounted(cluster, volume);
  const names = backups.map((backup) => backup.name).join(', ');
  const isBound = traits.backups === 'bound';
  return draftOf(cluster, {
    stages: [[{ kind: 'discard', volumes: [{ key, name, machineId }] }]],
    changes: [
      { effect: 'remove', subject: name, text: `DELETE ${volume.shared ? 'the file system, with ' : ''}${sizeGb} GB` },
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
