import type { Command } from '../../engine/commands/command.ts';
import { changeFlags, operation } from '../../engine/commands/flags.ts';
import { defineFeature } from '../../engine/feature.ts';

const commands: Command[] = [
  {
    name: 'ops',
    summary: 'List operations, newest first',
    args: [{ name: 'CLUSTER', kind: 'cluster', optional: true }],
    flags: [{ name: 'all', short: 'a', help: 'List all, not only the latest 100' }],
    examples: ['ops', 'ops lab --json'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./commands/ops.ts')).ops,
  },
  {
    name: 'logs',
    summary: "Show an operation's journal",
    args: [operation],
    flags: [{ name: 'follow', short: 'f', help: 'Follow it to its end, and exit with its code', shellOnly: true }],
    examples: ['logs 4k2p7d', 'logs 4k2p7d -f'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./commands/logs.ts')).logs,
  },
  {
    name: 'cancel',
    summary: 'Stop a running operation',
    details:
      'The operation starts nothing new, and nothing is undone. It never asks for confirmation, because `resume` can continue the operation.',
    args: [operation],
    flags: changeFlags,
    examples: ['cancel 4k2p7d'],
    changes: true,
    permission: 'inherited',
    load: async () => (await import('./commands/cancel.ts')).cancel,
  },
  {
    name: 'resume',
    summary: 'Carry on with an operation that did not finish',
    args: [operation],
    flags: changeFlags,
    examples: ['resume 4k2p7d'],
    changes: true,
    permission: 'inherited',
    load: async () => (await import('./commands/resume.ts')).resume,
  },
  {
    name: 'apply',
    summary: 'Apply a plan that --plan saved',
    details: 'The plan is refused if the state that it was made from has changed.',
    args: [{ name: 'PLAN', kind: 'plan' }],
    flags: changeFlags,
    examples: ['apply 9x3m2c --yes'],
    changes: true,
    permission: null,
    load: async () => (await import('./commands/apply.ts')).apply,
  },
];

export const operations = defineFeature({ commands });
