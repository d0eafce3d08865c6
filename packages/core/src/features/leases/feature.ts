import type { Command } from '../../engine/commands/command.ts';
import { changeFlags } from '../../engine/commands/flags.ts';
import { defineFeature } from '../../engine/feature.ts';

const commands: Command[] = [
  {
    name: 'extend',
    summary: "Prolong a cluster's lease",
    details:
      'It adds TIME to the end, or to now if that has passed, and starts no node. It works while the cluster is busy, and asks no cloud.',
    args: [
      { name: 'CLUSTER', kind: 'cluster' },
      { name: 'TIME', kind: 'text' },
    ],
    flags: changeFlags,
    examples: ['extend lab 2h'],
    changes: true,
    permission: 'power',
    load: async () => (await import('./commands/extend.ts')).extend,
  },
];

export const leases = defineFeature({ commands, hooks: async () => (await import('./hooks.ts')).hooks });
