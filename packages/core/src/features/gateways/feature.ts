import type { Argument, Command } from '../../engine/commands/command.ts';
import { changeFlags } from '../../engine/commands/flags.ts';
import { defineFeature } from '../../engine/feature.ts';

const hub: Argument = { name: 'HUB', kind: 'cluster' };
const name: Argument = { name: 'NAME', kind: 'text' };

const commands: Command[] = [
  {
    name: 'vpn status',
    summary: "Show each tunnel's last handshake, and its routes",
    details: 'It asks the gateway of each hub over SSH, and exits with 3 if one cannot be queried.',
    args: [{ ...hub, optional: true }],
    flags: [],
    examples: ['vpn status', 'vpn status core --json'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./commands/status.ts')).status,
  },
  {
    name: 'vpn add',
    summary: "Admit a laptop or a site's router to a hub",
    details: 'It prints a config for wg-quick, with a placeholder for the private key, which Muster never sees.',
    args: [hub, name],
    flags: [
      { name: 'public-key', value: { name: 'KEY', kind: 'text' }, help: 'Its WireGuard public key' },
      {
        name: 'routes',
        value: { name: 'CIDR', kind: 'text' },
        help: "A range behind a site's router. Can be repeated",
      },
      ...changeFlags,
    ],
    examples: ['vpn add core ana --public-key KEY', 'vpn add core campus --public-key KEY --routes 192.168.0.0/20'],
    changes: true,
    permission: 'vpn',
    load: async () => (await import('./commands/add.ts')).add,
  },
  {
    name: 'vpn config',
    summary: "Print a laptop's or a site's config again",
    args: [hub, name],
    flags: [],
    examples: ['vpn config core ana'],
    changes: false,
    permission: 'view',
    load: async () => (await import('./commands/config.ts')).config,
  },
  {
    name: 'vpn rm',
    summary: 'Revoke a laptop or a site',
    details:
      'It succeeds only once the gateway has dropped the key. It also cuts off a client that this store has no record of.',
    args: [hub, name],
    flags: changeFlags,
    examples: ['vpn rm core ana'],
    changes: true,
    permission: 'vpn',
    load: async () => (await import('./commands/rm.ts')).rm,
  },
];

export const gateways = defineFeature({
  commands,
  schemas: async () => (await import('./schemas.ts')).schemas,
  healthCheck: async () => (await import('./joined.ts')).whyUnjoined,
  hooks: async () => (await import('./hooks.ts')).hooks,
});
