import type { Argument, Command, Flag } from '../../engine/commands/command.ts';
import { changeFlags, tag, untag } from '../../engine/commands/flags.ts';
import { defineFeature } from '../../engine/feature.ts';

const volume: Argument = { name: 'CLUSTER/NAME', kind: 'volume' };
const cluster: Argument = { name: 'CLUSTER', kind: 'cluster', optional: true };

const option = (name: string, value: string, help: string): Flag => ({
  name,
  value: { name: value, kind: 'text' },
  help,
});
const size = option('size', 'GB', 'Its size in gigabytes');
const type = option('type', 'TYPE', "The cloud's own type of volume");
const description = option('description', 'TEXT', 'A free-text description');
const node = option('node', 'NODE', 'Attach it to this node');
const force: Flag = { name: 'force', help: 'Detach it without having its node unmount it', consentsTo: 'endJobs' };

const handlers = {
  create: async () => (await import('./commands/create.ts')).create,
  attach: async () => (await import('./commands/alter.ts')).attach,
  detach: async () => (await import('./commands/alter.ts')).detach,
  set: async () => (await import('./commands/alter.ts')).set,
  restore: async () => (await import('./commands/alter.ts')).restore,
  backup: async () => (await import('./commands/backup.ts')).backup,
  rm: async () => (await import('./commands/rm.ts')).rm,
} satisfies Record<string, Command['load']>;

function change(
  action: keyof typeof handlers,
  entry: Omit<Command, 'name' | 'changes' | 'load' | 'permission'>,
): Command {
  return {
    ...entry,
    name: `volume ${action}`,
    flags: [...entry.flags, ...changeFlags],
    changes: true,
    permission: action === 'rm' || action === 'restore' ? 'erase' : 'volume',
    load: handlers[action],
  };
}

function list(action: 'ls' | 'backups', summary: string): Command {
  return {
    name: `volume ${action}`,
    summary,
    args: [cluster],
    flags: [],
    examples: [`volume ${action}`, `volume ${action} lab --json`],
    changes: false,
    permission: 'view',
    load: async () => (await import('./commands/list.ts'))[action],
  };
}

const commands: Command[] = [
  list('ls', 'List data volumes and file systems, including those whose cluster is gone'),
  change('create', {
    summary: 'Make a data volume',
    details: "It is made in the zone of the node that --node names, or else of the cluster's first pool.",
    args: [volume],
    flags: [size, type, option('from-backup', 'BACKUP', 'Fill it from this backup'), node, description, tag],
    examples: ['volume create lab/data --size 500', 'volume create lab/copy --from-backup nightly --node login001'],
  }),
  change('attach', {
    summary: 'Attach a volume to a node, moving it if need be',
    details:
      'With CLUSTER/NODE, that cluster takes over a volume whose own cluster is gone. For such a file system, name only the cluster.',
    args: [volume, { name: 'NODE', kind: 'text' }],
    flags: [option('device', 'DEVICE', 'Where to attach it, such as /dev/sdf'), force],
    examples: [
      'volume attach lab/data login001',
      'volume attach old/data lab/login001',
      'volume attach old/shared lab',
    ],
  }),
  change('detach', {
    summary: 'Take a volume off its node',
    args: [volume],
    flags: [force],
    examples: ['volume detach lab/data'],
  }),
  change('set', {
    summary: 'Grow or change a volume',
    details:
      'If the cloud cannot do that while it is attached, it is detached first, and attached again even if the change fails.',
    args: [volume],
    flags: [
      size,
      type,
      option('read-only', 'on|off', 'Whether nodes may only read it'),
      { ...option('name', 'NAME', 'Its new name'), short: 'n' },
      description,
      tag,
      untag,
      option('restore', 'BACKUP', 'First overwrite it with this backup'),
      node,
      force,
    ],
    examples: ['volume set lab/data --size 1000'],
  }),
  change('backup', {
    summary: 'Back a volume up',
    args: [volume],
    flags: [{ ...option('name', 'NAME', "The backup's name (default: the volume's, with the time)"), short: 'n' }],
    examples: ['volume backup lab/data --name nightly'],
  }),
  list('backups', "List volumes' backups"),
  change('restore', {
    summary: 'Overwrite a volume with one of its backups',
    args: [volume, { name: 'BACKUP', kind: 'text' }],
    flags: [force],
    examples: ['volume restore lab/data nightly'],
  }),
  change('rm', {
    summary: 'Delete a detached volume, one of its backups, or a file system that no cluster mounts',
    args: [volume],
    flags: [option('backup', 'BACKUP', 'Delete only this backup')],
    examples: ['volume rm lab/data', 'volume rm lab/data --backup nightly'],
  }),
];

export const volumes = defineFeature({
  commands,
  schemas: async () => (await import('./schemas.ts')).schemas,
  hooks: async () => (await import('./hooks.ts')).hooks,
});
