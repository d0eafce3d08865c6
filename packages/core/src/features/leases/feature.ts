import type { Command } from '../../engine/commands/command.ts';
import { changeFlags } from '../../engine/commands/flags.ts';
import { defineFeature } from '../../engine/feature.ts';

const commands: Command[] = [
  {
    name: 'extend',
    summary: "Extend a cluster's lease",
    details:
      "It adds TIME to the lease's end, or counts from now if the lease has ended. It starts no node, makes no cloud call, and works while the cluster is busy.",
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
