import type { Command } from '../../engine/commands/command.ts';
import { defineFeature } from '../../engine/feature.ts';

const command: Command = {
  name: 'sizes',
  summary: 'List the machine types that you can start, cheapest first',
  details:
    'Prices are for one hour on demand, with Linux. Each currency is sorted by itself, and unknown prices come last. It exits with 3 if some clouds cannot be read.',
  args: [],
  flags: [
    { name: 'cloud', value: { name: 'CLOUD', kind: 'cloud' }, help: 'Only those of this cloud' },
    { name: 'cpus', value: { name: 'N', kind: 'text' }, help: 'With at least this many CPUs' },
    { name: 'memory', value: { name: 'GB', kind: 'text' }, help: 'With at least this much memory' },
    {
      name: 'gpu',
      value: {
        name: 'MODEL',
        kind: 'text',
        choices: ['any', 'a10', 'a100', 'h100', 'h200', 'l4', 'l40s', 't4', 'v100'],
      },
      help: 'With this GPU, such as a100, a100-80gb, t4:4 or any',
    },
    { name: 'gpus', value: { name: 'N', kind: 'text' }, help: 'With at least this many GPUs, or with none for 0' },
    { name: 'arch', value: { name: 'ARCH', kind: 'text', choices: ['x86_64', 'arm64'] }, help: 'x86_64 or arm64' },
    { name: 'all', help: 'Show every match, with those that the quota has no room for' },
  ],
  examples: ['sizes --cpus 16 --memory 64', 'sizes --gpu a100 --all', 'sizes --cloud aws --gpu any --json'],
  changes: false,
  permission: 'view',
  load: async () => (await import('./commands/sizes.ts')).sizes,
};

export const sizes = defineFeature({ commands: [command] });
