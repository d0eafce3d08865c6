import { MusterError } from '../model/errors.ts';
import { aws } from './aws/definition.ts';
import { azure } from './azure/definition.ts';
import { cloudscale } from './cloudscale/definition.ts';
import type { Keys, ProviderDefinition } from './definition.ts';
import { defineDemo } from './demo/definition.ts';

const real: ProviderDefinition[] = [aws, azure, cloudscale];

function anyOf(keySets: Keys[]): Keys {
  return Object.fromEntries(
    keySets.flatMap((keys) => Object.entries(keys).map(([key, schema]) => [key, schema.optional()])),
  );
}

export const everyPoolKey: Keys = anyOf(real.map((provider) => provider.poolKeys));
const everyCloudKey: Keys = anyOf(real.map((provider) => provider.cloudKeys));

export const providers: ProviderDefinition[] = [...real, defineDemo(everyCloudKey, everyPoolKey)];
export const providerNames: string[] = providers.map((provider) => provider.name);

export function definitionOf(name: string): ProviderDefinition {
  const definition = providers.find((provider) => provider.name === name);
  if (!definition) throw new MusterError('config', `This release has no provider named ${name}. Upgrade Muster.`);
  return definition;
}
