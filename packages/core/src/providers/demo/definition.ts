import type { Keys, ProviderDefinition } from '../definition.ts';
import { demoKeys } from './settings.ts';

/** It takes every other provider's keys, so that a config can be rehearsed by changing only its `provider`. */
export function defineDemo(cloudKeys: Keys, poolKeys: Keys): ProviderDefinition {
  return {
    name: 'demo',
    simulated: true,
    cloudKeys: { ...cloudKeys, ...demoKeys },
    poolKeys,
    place: () => 'simulated',
    review: () => [],
    open: async (cloud, context) => new (await import('./provider.ts')).DemoProvider(cloud, context),
  };
}
