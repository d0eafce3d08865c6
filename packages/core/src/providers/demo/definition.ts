import { wantsNat } from '../../cloud/charges.ts';
import type { Keys, ProviderDefinition } from '../../cloud/definition.ts';
import { billing } from './pricing/billing.ts';
import { reviewAsAnyOf } from './review.ts';
import { demoKeys } from './settings.ts';

/** It takes every other provider's keys, so that a config can be rehearsed by changing only its `provider`. */
export function defineDemo(real: readonly ProviderDefinition[], cloudKeys: Keys, poolKeys: Keys): ProviderDefinition {
  return {
    name: 'demo',
    simulated: true,
    features: {
      title: 'demo',
      ownNetwork: 'simulated',
      joins: 'anything',
      nat: true,
      sshFrom: true,
      spot: true,
      publicAddress: 'simulated',
      zones: 'simulated',
      spreading: 'simulated',
      reservations: 'simulated',
      fabric: 'simulated',
      powerOff: 'stops; disks are priced',
      hostKeys: false,
      console: 'simulated',
      stacks: false,
      volumes: 'simulated',
      volumeGrowth: 'detached meanwhile',
      filesystems: 'simulated',
      lustre: 'simulated',
      backups: 'simulated',
      images: 'simulated',
      gateways: 'simulated',
      idempotentLaunch: true,
      testedAgainst: 'itself',
    },
    charges: { billsStopped: () => false, spotCannotStop: true, addresses: 'while running', billsNat: wantsNat },
    cloudKeys: { ...cloudKeys, ...demoKeys },
    poolKeys,
    place: () => 'simulated',
    review: (template) => reviewAsAnyOf(real, template),
    billing,
    starter: {
      settings: ['# It is simulated and free. For real machines, change the provider to aws.', 'region: eu-west-1'],
      image: 'ubuntu-24.04',
      user: 'ubuntu',
    },
    open: async (cloud, context) => (await import('./provider.ts')).openDemo(cloud, context),
  };
}
