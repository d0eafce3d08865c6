import { MusterError } from '../model/errors.ts';
import { aws } from './aws/definition.ts';
import { azure } from './azure/definition.ts';
import { cloudscale } from './cloudscale/definition.ts';
import type { Keys, ProviderDefinition } from './definition.ts';
import { defineDemo } from './demo/definition.ts';
import { opennebula } from './opennebula/definition.ts';

const real: ProviderDefinition[] = [aws, azure, cloudscale, opennebula];

function anyOf(keySets: Keys[]): Keys {
  return Object.fromEntries(
    keySets.flatMap((keys) => Object.entries(keys).map(([key, schema]) => [key, schema.optional()])),
  );
}

/** For a pool whose provider is not known. */
export const anyPool: Pick<ProviderDefinition, 'poolKeys' | 'poolDefaults'> = {
  poolKeys: anyOf(real.map((provider) => provider.poolKeys)),
  poolDefaults: (settings) => Object.assign({}, ...real.map((provider) => provider.poolDefaults?.(settings))),
};
const everyCloudKey: Keys = anyOf(real.map((provider) => provider.cloudKeys));

export const providers: ProviderDefinition[] = [...real, { ...defineDemo(everyCloudKey, anyPool.poolKeys), ...anyPool }];
export const providerNames: string[] = providers.map((provider) => provider.name);

export function definitionOf(name: string): ProviderDefinition {
  const definition = providers.find((provider) => provider.name === name);
  if (!definition) throw new MusterError('config', `This release has no provider named ${name}. Upgrade Muster.`);
  return definition;
}
