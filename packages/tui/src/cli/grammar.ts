import { changeFlags, commands, commonFlags, type Flag } from '@muster/core';
import { completion } from './completion.ts';
import { elasticluster } from './elasticluster/entry.ts';
import type { Program, ShellCommand } from './shell.ts';

const readonly: Flag = { name: 'readonly', help: 'Open the dashboard in read-only mode' };

const demo: ShellCommand = {
  name: 'demo',
  summary: 'Open the dashboard on a simulated cloud',
  details: 'It needs no account or config, and leaves nothing behind. With no terminal, it lists its clusters once.',
  args: [],
  flags: [
    {
      name: 'nodes',
      value: { name: 'N', kind: 'text' },
      help: 'The size of its largest pool. The autoscaled cluster is then left out',
    },
    { name: 'churn', value: { name: 'N', kind: 'text' }, help: 'Make that many nodes change state each second' },
    readonly,
  ],
  examples: ['demo', 'demo --nodes 2000'],
  run: async (shell, input) => (await import('./dashboard.ts')).demo(shell, input),
};

const tick: ShellCommand = {
  name: 'tick',
  summary: 'Apply leases, schedules and autoscaling',
  details:
    'Each run is called a tick. It never asks for confirmation, because setting a policy approves its changes. It waits for the operations that it starts, except with --detach or --watch.',
  args: [],
  flags: [
    { name: 'watch', short: 'w', help: 'Repeat until interrupted' },
    {
      name: 'every',
      value: { name: 'TIME', kind: 'text' },
      help: 'With --watch, pause this long between ticks (default 30s)',
    },
    ...changeFlags,
  ],
  examples: ['tick --plan', 'tick --detach', 'tick --watch'],
  run: async (shell, input) => (await import('./tick.ts')).tick(shell, input),
};

export function shellGrammar(more: ShellCommand[]): Program['grammar'] {
  return {
    program: 'muster',
    commands: [...commands, tick, demo, ...more, elasticluster, completion],
    flags: commonFlags,
    bareFlags: [readonly, { name: 'version', help: 'Print the version' }],
  };
}
