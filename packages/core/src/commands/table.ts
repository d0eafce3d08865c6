import type { PowerAction } from '../providers/contract.ts';
import type { Argument, Command, Flag } from './command.ts';

export const helpFlag: Flag = { name: 'help', short: 'h', help: 'Show help' };

export const commonFlags: Flag[] = [
  { name: 'config', short: 'c', value: { name: 'FILE', kind: 'file' }, help: 'Read this config', shellOnly: true },
  { name: 'json', help: 'Print one JSON value, whatever the exit code', shellOnly: true },
  helpFlag,
];

const changeFlags: Flag[] = [
  { name: 'plan', help: 'Show and save the plan, and change nothing' },
  { name: 'yes', short: 'y', help: 'Do not ask' },
  { name: 'detach', short: 'd', help: 'Return once it has started', shellOnly: true },
  {
    name: 'timeout',
    value: { name: 'TIME', kind: 'text' },
    help: 'Give up after this long, such as 90s or 2h (default 1h)',
  },
  {
    name: 'max-concurrent-requests',
    value: { name: 'N', kind: 'text' },
    help: 'Have at most this many calls to the cloud in flight',
  },
];

const targets: Argument = { name: 'TARGET', kind: 'target', many: true };
const operation: Argument = { name: 'OP', kind: 'operation' };
const aboutTargets = 'A TARGET is CLUSTER, CLUSTER/POOL, CLUSTER/NODE or a range such as lab/compute[001-020].';

function power(action: PowerAction, summary: string): Command {
  return {
    name: `power ${action}`,
    summary,
    details: `Waits for the result. ${aboutTargets}`,
    args: [targets],
    flags: changeFlags,
    examples: [`power ${action} lab`, `power ${action} lab/login 'lab/compute[001-004]'`],
    changes: true,
    permission: 'power',
    load: async () => (await import('./run/power.ts')).power(action),
  };
}

/** Drives the shell, the dashboard, Slack, help, completion and the reference page. */
export const commands: Command[] = [
  {
    name: 'init',
    summary: 'Write a starter config',
    details: 'Writes ./muster.yaml, or the file that --config or MUSTER_CONFIG names. It never overwrites one.',
    args: [],
    flags: [],
    examples: ['init', 'init --config ~/.config/muster/muster.yaml'],
    changes: false,
    permission: null,
    load: async () => (await import('./run/init.ts')).init,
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
    load: async () => (await import('./run/check.ts')).check,
  },
  {
    name: 'templates',
    summary: "List the config's templates, with no cloud call",
    args: [],
    flags: [],
    examples: ['templates', 'templates --json'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./run/templates.ts')).templates,
  },
  {
    name: 'up',
    summary: 'Start a cluster, or finish starting it',
    details:
      'Run again, it makes what is missing and otherwise changes nothing. A cluster keeps the template that it started with.',
    args: [
      { name: 'TEMPLATE', kind: 'template' },
      { name: 'POOL=N', kind: 'count', optional: true, many: true },
    ],
    flags: [
      {
        name: 'name',
        short: 'n',
        value: { name: 'NAME', kind: 'text' },
        help: "Name the cluster (default: the template's name)",
      },
      { name: 'no-setup', help: 'Only start the nodes, which is all that this release does' },
      ...changeFlags,
    ],
    examples: ['up lab', 'up lab compute=20 --name workshop'],
    changes: true,
    permission: 'up',
    load: async () => (await import('./run/up.ts')).up,
  },
  {
    name: 'ls',
    summary: 'List the clusters and nodes in every cloud',
    details: aboutTargets,
    args: [{ name: 'TARGET', kind: 'target', optional: true }],
    flags: [
      { name: 'cloud', value: { name: 'CLOUD', kind: 'cloud' }, help: 'Ask only this cloud' },
      { name: 'provider', value: { name: 'PROVIDER', kind: 'provider' }, help: "Ask only this provider's clouds" },
    ],
    examples: ['ls', 'ls lab/compute', 'ls --cloud ireland --json'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./run/ls.ts')).ls,
  },
  {
    name: 'show',
    summary: 'Show a cluster, pool or node in detail',
    details: aboutTargets,
    args: [{ name: 'TARGET', kind: 'target' }],
    flags: [],
    examples: ['show lab', 'show lab/login001'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./run/show.ts')).show,
  },
  {
    name: 'scale',
    summary: 'Bring pools to a count',
    details:
      'New nodes are numbered after the highest in use. Missing, failed and stopped nodes go first, then the highest numbers.',
    args: [
      { name: 'CLUSTER', kind: 'cluster' },
      { name: 'POOL=N', kind: 'count', many: true },
    ],
    flags: changeFlags,
    examples: ['scale lab compute=20', 'scale lab gpu=+2 compute=-5'],
    changes: true,
    permission: 'scale',
    load: async () => (await import('./run/scale.ts')).scale,
  },
  power('on', 'Start stopped nodes'),
  power('off', 'Stop nodes, and keep their disks'),
  power('reboot', 'Restart running nodes'),
  {
    name: 'power status',
    summary: 'Print ON or OFF for each node',
    details: aboutTargets,
    args: [targets],
    flags: [],
    examples: ['power status lab'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./run/power-status.ts')).powerStatus,
  },
  {
    name: 'destroy',
    summary: "Remove a cluster's nodes, then its network",
    args: [{ name: 'CLUSTER', kind: 'cluster' }],
    flags: changeFlags,
    examples: ['destroy lab'],
    changes: true,
    permission: 'destroy',
    load: async () => (await import('./run/destroy.ts')).destroy,
  },
  {
    name: 'adopt',
    summary: "Rebuild a cluster's record from its cloud",
    details:
      'For a cluster that `ls` shows as not in this store, or whose record is damaged. CLUSTER is its name, or its id where two share a name. It changes no cloud.',
    args: [{ name: 'CLUSTER', kind: 'text' }],
    flags: [
      { name: 'cloud', value: { name: 'CLOUD', kind: 'cloud' }, help: 'The cloud that holds it, if there are several' },
      { name: 'name', short: 'n', value: { name: 'NAME', kind: 'text' }, help: 'Give it another name in this store' },
      ...changeFlags,
    ],
    examples: ['adopt lab --cloud ireland', 'adopt lab --cloud ireland --name old-lab'],
    changes: true,
    permission: null,
    load: async () => (await import('./run/adopt.ts')).adopt,
  },
  {
    name: 'forget',
    summary: "Drop a cluster's record, and touch no cloud",
    details: 'Its nodes and network stay, and are still billed. `adopt` brings it back.',
    args: [{ name: 'CLUSTER', kind: 'cluster' }],
    flags: changeFlags,
    examples: ['forget lab'],
    changes: true,
    permission: null,
    load: async () => (await import('./run/forget.ts')).forget,
  },
  {
    name: 'ops',
    summary: 'List operations, newest first',
    args: [{ name: 'CLUSTER', kind: 'cluster', optional: true }],
    flags: [{ name: 'all', short: 'a', help: 'List all, not only the latest 100' }],
    examples: ['ops', 'ops lab --json'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./run/ops.ts')).ops,
  },
  {
    name: 'logs',
    summary: "Show an operation's journal",
    args: [operation],
    flags: [{ name: 'follow', short: 'f', help: 'Follow it to its end, and exit with its code', shellOnly: true }],
    examples: ['logs 4k2p7d', 'logs 4k2p7d -f'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./run/logs.ts')).logs,
  },
  {
    name: 'cancel',
    summary: 'Stop a running operation',
    details: 'It starts nothing new, and undoes nothing. It never asks, since `resume` carries on.',
    args: [operation],
    flags: changeFlags,
    examples: ['cancel 4k2p7d'],
    changes: true,
    permission: 'inherited',
    load: async () => (await import('./run/cancel.ts')).cancel,
  },
  {
    name: 'resume',
    summary: 'Carry on with an operation that did not finish',
    args: [operation],
    flags: changeFlags,
    examples: ['resume 4k2p7d'],
    changes: true,
    permission: 'inherited',
    load: async () => (await import('./run/resume.ts')).resume,
  },
  {
    name: 'apply',
    summary: 'Apply a plan that --plan saved',
    details: 'The plan is refused if what it rests on has changed.',
    args: [{ name: 'PLAN', kind: 'plan' }],
    flags: changeFlags,
    examples: ['apply 9x3m2c --yes'],
    changes: true,
    permission: null,
    load: async () => (await import('./run/apply.ts')).apply,
  },
];

/** Some of the table for a front end other than the shell, without the flags that it has no use for. */
export function commandsFor(offered: (command: Command) => boolean, droppedFlags: readonly string[] = []): Command[] {
  const kept = ({ name, shellOnly }: Flag): boolean => !shellOnly && !droppedFlags.includes(name);
  return commands.filter(offered).map((command) => ({
    ...command,
    flags: command.flags.filter(kept),
    examples: command.examples.filter((example) => !/ (--json|--config|-f)\b/.test(example)),
  }));
}
