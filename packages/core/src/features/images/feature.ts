import type { Command, Flag } from '../../engine/commands/command.ts';
import { changeFlags } from '../../engine/commands/flags.ts';
import { defineFeature } from '../../engine/feature.ts';

const file: Flag['value'] = { name: 'FILE', kind: 'file' };
const cloud: Flag = { name: 'cloud', value: { name: 'CLOUD', kind: 'cloud' }, help: 'The cloud, if there are several' };
const allBlocks: Flag = {
  name: 'all-blocks',
  help: 'Has no effect: empty blocks are sent wherever that is needed',
};

// Those that make an image read any file of the host, so they stay out of Slack.
const commands: Command[] = [
  {
    name: 'image build',
    summary: "Make an image of a pool's node with its software installed, or from a kickstart",
    details:
      'With --template it starts one node, installs on it, cleans it, captures it and removes it. With --kickstart and --iso it installs into a local disk under QEMU, and imports that.',
    args: [{ name: 'NAME', kind: 'text' }],
    flags: [
      { name: 'template', value: { name: 'TEMPLATE', kind: 'template' }, help: 'The template to build for' },
      { name: 'pool', value: { name: 'POOL', kind: 'text' }, help: 'Its pool, if it has several' },
      { name: 'playbook', value: file, help: "Run this in place of the roles' install steps" },
      { name: 'script', value: file, help: "Run this as root in place of the roles' install steps" },
      { name: 'kickstart', value: file, help: 'Install with this kickstart' },
      { name: 'iso', value: file, help: "The installer's ISO" },
      { ...cloud, help: 'The cloud for a kickstart, if there are several' },
      { name: 'disk', value: { name: 'GB', kind: 'text' }, help: "The size of a kickstart's disk (default 10)" },
      { name: 'memory', value: { name: 'MB', kind: 'text' }, help: "The installer's memory (default 4096)" },
      allBlocks,
      ...changeFlags,
    ],
    examples: [
      'image build worker --template lab --pool compute',
      'image build rocky --kickstart ks.cfg --iso Rocky-9-boot.iso --cloud ireland',
    ],
    changes: true,
    permission: null,
    load: async () => (await import('./commands/build.ts')).build,
  },
  {
    name: 'image import',
    summary: 'Make an image of a QCOW2, raw or VHD disk',
    details: 'If it is interrupted, the same command resumes the upload.',
    args: [{ name: 'FILE', kind: 'file' }],
    flags: [
      { name: 'name', value: { name: 'NAME', kind: 'text' }, help: 'What to call the image' },
      cloud,
      { name: 'arch', value: { name: 'ARCH', kind: 'text' }, help: 'x86_64 (the default) or arm64' },
      {
        name: 'firmware',
        value: { name: 'KIND', kind: 'text' },
        help: 'bios or uefi (default: what its partitions suggest)',
      },
      allBlocks,
      ...changeFlags,
    ],
    examples: ['image import disk.qcow2 --cloud ireland --name base'],
    changes: true,
    permission: null,
    load: async () => (await import('./commands/import.ts')).importFile,
  },
  {
    name: 'image ls',
    summary: 'List the images that Muster has made, and who uses each',
    args: [],
    flags: [{ ...cloud, help: 'Only this cloud' }],
    examples: ['image ls'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./commands/ls.ts')).ls,
  },
  {
    name: 'image rm',
    summary: 'Delete an image and its snapshots, unless a cluster uses it',
    args: [{ name: 'NAME', kind: 'image' }],
    flags: [cloud, ...changeFlags],
    examples: ['image rm base'],
    changes: true,
    // An image belongs to no cluster, and Slack's rules go by clusters.
    permission: null,
    load: async () => (await import('./commands/rm.ts')).rm,
  },
];

export const images = defineFeature({
  commands,
  schemas: async () => (await import('./schemas.ts')).schemas,
  hooks: async () => (await import('./hooks.ts')).hooks,
});
