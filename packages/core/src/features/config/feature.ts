import type { Command } from '../../engine/commands/command.ts';
import { defineFeature } from '../../engine/feature.ts';

const commands: Command[] = [
  {
    name: 'init',
    summary: 'Write a starter config',
    details:
      'Writes ./muster.yaml, or the file that --config or MUSTER_CONFIG names. It never overwrites one.\nWith slurm or kubernetes, the template has the pools and groups for that scheduler. With autoscale, it is a Slurm cluster whose workers follow the queue, and start from a prebuilt image. With gpu, those workers are for GPU and MPI jobs.',
    args: [{ name: 'STARTER', kind: 'text', choices: ['slurm', 'kubernetes', 'autoscale', 'gpu'], optional: true }],
    flags: [
      {
        name: 'provider',
        value: { name: 'NAME', kind: 'text' },
        help: 'The provider to write it for: demo (the default), local or aws',
      },
    ],
    examples: [
      'init',
      'init slurm --provider local',
      'init autoscale --provider aws',
      'init gpu --provider aws',
      'init --config ~/.config/muster/muster.yaml',
    ],
    changes: false,
    permission: null,
    load: async () => (await import('./commands/init.ts')).init,
  },
  {
    name: 'check',
    summary: 'Check the config, credentials, keys, images and sizes',
    details: 'Asks each cloud, and changes nothing.',
    args: [],
    flags: [],
    examples: ['check'],
    changes: false,
    permission: null,
    load: async () => (await import('./commands/check.ts')).check,
  },
  {
    name: 'templates',
    summary: "List the config's templates, with no cloud call",
    args: [],
    flags: [],
    examples: ['templates', 'templates --json'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./commands/templates.ts')).templates,
  },
  {
    name: 'config convert',
    summary: 'Print an ElastiCluster config as YAML',
    details: 'Secrets are left out, and a comment at the top names the environment variables to set for them.',
    args: [],
    flags: [],
    examples: ['config convert', 'config convert --config ~/.elasticluster/config'],
    changes: false,
    permission: null,
    load: async () => (await import('./commands/convert.ts')).convert,
  },
];

export const config = defineFeature({ commands });
