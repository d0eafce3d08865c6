import type { Command, Flag } from '../../engine/commands/command.ts';
import {
  aboutTargets,
  changeFlags,
  deleteVolumes,
  eraseShared,
  force,
  noSetup,
  tag,
  targets,
  untag,
} from '../../engine/commands/flags.ts';

const name: Flag = { name: 'name', short: 'n', value: { name: 'NAME', kind: 'text' }, help: "The node's name" };
const size: Flag = {
  name: 'size',
  value: { name: 'SIZE', kind: 'text' },
  help: "A generic size, or the cloud's own type",
};

export const nodeCommands: Command[] = [
  {
    name: 'add',
    summary: 'Add one node to a pool',
    details:
      'With --name, giving the command again changes nothing. The node keeps its name, address and size when it is replaced.',
    args: [{ name: 'CLUSTER/POOL', kind: 'target' }],
    flags: [
      name,
      { name: 'ip', value: { name: 'ADDRESS', kind: 'text' }, help: 'A fixed private address' },
      size,
      noSetup,
      ...changeFlags,
    ],
    examples: ['add lab/compute', 'add lab/compute --name bigmem --size xlarge --ip 10.0.0.50'],
    changes: true,
    permission: 'add',
    load: async () => (await import('./commands/add.ts')).add,
  },
  {
    name: 'rm',
    summary: "Remove nodes, and lower their pools' counts",
    details: `${aboutTargets} A node may also be given by its id or address, and then needs no cluster. One that is known to have gone is a success.`,
    args: [targets],
    flags: [noSetup, force, eraseShared, deleteVolumes, ...changeFlags],
    examples: ['rm lab/compute003', 'rm 10.0.0.7 i-0abc1234'],
    changes: true,
    permission: 'rm',
    load: async () => (await import('./commands/rm.ts')).rm,
  },
  {
    name: 'rebuild',
    summary: 'Make nodes anew, with their names, addresses and volumes',
    details: `It stops at the first failure. ${aboutTargets}`,
    args: [targets],
    flags: [
      { name: 'batch', value: { name: 'N', kind: 'text' }, help: 'Rebuild this many at a time (default 1)' },
      noSetup,
      force,
      eraseShared,
      deleteVolumes,
      ...changeFlags,
    ],
    examples: ['rebuild lab/compute003', 'rebuild lab/compute --batch 5'],
    changes: true,
    permission: 'rebuild',
    load: async () => (await import('./commands/rebuild.ts')).rebuild,
  },
  {
    name: 'set',
    summary: "Change nodes' size, name or tags in place",
    details: aboutTargets,
    args: [{ name: 'TARGET', kind: 'target' }],
    flags: [
      size,
      name,
      tag,
      untag,
      { name: 'force', help: 'Drain, stop and restart a running node to change its size' },
      noSetup,
      ...changeFlags,
    ],
    examples: ['set lab/login001 --size large --force', 'set lab/compute --tag project=atlas --untag trial'],
    changes: true,
    permission: 'set',
    load: async () => (await import('./commands/set.ts')).set,
  },
];
