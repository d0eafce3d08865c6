import type { Command } from '../../engine/commands/command.ts';
import { changeFlags } from '../../engine/commands/flags.ts';
import { defineFeature } from '../../engine/feature.ts';

const commands: Command[] = [
  {
    name: 'setup',
    summary: "Run a cluster's playbook on all of its running nodes",
    details: 'It takes the groups, vars, setup, drain and SSH settings from the template as it is now.',
    args: [{ name: 'CLUSTER', kind: 'cluster' }],
    flags: [
      {
        name: 'ansible-arg',
        value: { name: 'WORD', kind: 'text' },
        help: 'Add a word to the arguments of ansible-playbook, for this run only. It is saved with the plan until the cluster is destroyed, so pass no secret',
        // Ansible's arguments can run any program on this machine.
        shellOnly: true,
      },
      ...changeFlags,
    ],
    examples: ['setup lab'],
    changes: true,
    permission: 'up',
    load: async () => (await import('./commands/setup.ts')).setup,
  },
  {
    name: 'inventory',
    summary: "Print a cluster's inventory for Ansible",
    details:
      'It is what an inventory script prints: the running nodes, their groups and vars, and how to connect to each.',
    args: [{ name: 'CLUSTER', kind: 'cluster' }],
    flags: [],
    examples: ['inventory lab'],
    changes: false,
    // Vars may be private.
    permission: null,
    load: async () => (await import('./commands/inventory.ts')).inventory,
  },
];

export const setup = defineFeature({
  commands,
  schemas: async () => (await import('./schemas.ts')).schemas,
  hooks: async () => (await import('./hooks.ts')).hooks,
});
