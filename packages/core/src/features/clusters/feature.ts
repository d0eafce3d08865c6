import type { PowerAction } from '../../cloud/contract.ts';
import type { Command, Flag } from '../../engine/commands/command.ts';
import {
  aboutTargets,
  changeFlags,
  deleteVolumes,
  eraseShared,
  force,
  noSetup,
  targets,
} from '../../engine/commands/flags.ts';

const leaseFor: Flag = {
  name: 'for',
  value: { name: 'TIME', kind: 'text' },
  help: 'Set a lease of 1s to 365d, such as 8h. At its end the whole cluster is powered off, or as its template says',
};

function power(action: PowerAction, summary: string): Command {
  return {
    name: `power ${action}`,
    summary,
    details: `Waits for the result. ${aboutTargets}`,
    args: [targets],
    flags: [
      ...{ on: [leaseFor, noSetup], off: [force], reboot: [{ ...force, help: 'Reboot though jobs run on the nodes' }] }[
        action
      ],
      ...changeFlags,
    ],
    examples: [`power ${action} lab`, `power ${action} lab/login 'lab/compute[001-004]'`],
    changes: true,
    permission: 'power',
    load: async () => (await import('../nodes/commands/power.ts')).power(action),
  };
}

export const clusterCommands: Command[] = [
  {
    name: 'up',
    summary: 'Start a cluster, or finish starting it',
    details:
      "Run again, it makes what is missing and otherwise changes nothing. A cluster keeps the template that it started with, until --update. It refuses a name that another store's cluster has on that cloud.",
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
      { name: 'update', help: 'Bring a running cluster to its edited template', permission: 'update' },
      leaseFor,
      noSetup,
      force,
      eraseShared,
      ...changeFlags,
    ],
    examples: ['up lab', 'up lab --for 8h', 'up lab --update', 'up lab compute=20 --name workshop'],
    changes: true,
    permission: 'up',
    load: async () => (await import('./commands/up.ts')).up,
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
    load: async () => (await import('./commands/ls.ts')).ls,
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
    load: async () => (await import('./commands/show.ts')).show,
  },
  {
    name: 'scale',
    summary: 'Bring pools to a count',
    details:
      'New nodes are numbered after the highest in use, unless the pool autoscales. Missing, failed and stopped nodes go first, then those that their scheduler finds down or idle, then the highest numbers.',
    args: [
      { name: 'CLUSTER', kind: 'cluster' },
      { name: 'POOL=N', kind: 'count', many: true },
    ],
    flags: [noSetup, force, eraseShared, deleteVolumes, ...changeFlags],
    examples: ['scale lab compute=20', 'scale lab gpu=+2 compute=-5'],
    changes: true,
    permission: 'scale',
    load: async () => (await import('../nodes/commands/scale.ts')).scale,
  },
  {
    name: 'setup',
    summary: "Run a cluster's playbook on all of its running nodes",
    details: 'It takes the groups, vars, setup, drain and SSH settings from the template as it is now.',
    args: [{ name: 'CLUSTER', kind: 'cluster' }],
    flags: [
      {
        name: 'ansible-arg',
        value: { name: 'WORD', kind: 'text' },
        help: 'Add a word to the arguments of ansible-playbook, this once. Its plan keeps it while the cluster lives, so give no secret',
        // Ansible's arguments can run any program on this machine.
        shellOnly: true,
      },
      ...changeFlags,
    ],
    examples: ['setup lab'],
    changes: true,
    permission: 'up',
    load: async () => (await import('../setup/commands/setup.ts')).setup,
  },
  {
    name: 'inventory',
    summary: "Print a cluster's inventory for Ansible",
    details: 'It is what an inventory script prints: the running nodes, their groups and vars, and the way to each.',
    args: [{ name: 'CLUSTER', kind: 'cluster' }],
    flags: [],
    examples: ['inventory lab'],
    changes: false,
    // Vars may be private.
    permission: null,
    load: async () => (await import('../setup/commands/inventory.ts')).inventory,
  },
  power('on', 'Start stopped or failed nodes'),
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
    load: async () => (await import('../nodes/commands/power-status.ts')).powerStatus,
  },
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
    load: async () => (await import('../leases/commands/extend.ts')).extend,
  },
  {
    name: 'destroy',
    summary: "Remove a cluster's nodes, then its network",
    args: [{ name: 'CLUSTER', kind: 'cluster' }],
    flags: [force, deleteVolumes, ...changeFlags],
    examples: ['destroy lab'],
    changes: true,
    permission: 'destroy',
    load: async () => (await import('./commands/destroy.ts')).destroy,
  },
  {
    name: 'adopt',
    summary: "Rebuild a cluster's record, or take over ElastiCluster's",
    details:
      'For a cluster that `ls` shows as not in this store, or whose record is damaged. CLUSTER is its name, or its id where two share a name. It changes no cloud. With --from-elasticluster, CLUSTER is one that ElastiCluster started, or the path of its storage file, and its machines are tagged with no restart.',
    args: [{ name: 'CLUSTER', kind: 'text' }],
    flags: [
      { name: 'cloud', value: { name: 'CLOUD', kind: 'cloud' }, help: 'The cloud that holds it, if there are several' },
      { name: 'name', short: 'n', value: { name: 'NAME', kind: 'text' }, help: 'Give it another name in this store' },
      { name: 'from-elasticluster', help: 'Take over a cluster that ElastiCluster started' },
      {
        name: 'storage',
        value: { name: 'DIR', kind: 'file' },
        help: "ElastiCluster's storage folder",
        shellOnly: true,
      },
      {
        name: 'template',
        value: { name: 'TEMPLATE', kind: 'template' },
        help: 'The template to use, if not the one that it names',
      },
      ...changeFlags,
    ],
    examples: [
      'adopt lab --cloud ireland',
      'adopt lab --cloud ireland --name old-lab',
      'adopt slurm --from-elasticluster',
    ],
    changes: true,
    permission: null,
    load: async () => (await import('../adopt/commands/adopt.ts')).adopt,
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
    load: async () => (await import('../adopt/commands/forget.ts')).forget,
  },
];
