import type { ProviderDefinition } from '../definition.ts';
import { review } from './review.ts';
import { cloudKeys, poolKeys, readCloudSettings } from './settings.ts';
import { fromTemplate } from './sizes.ts';

export const opennebula: ProviderDefinition = {
  name: 'opennebula',
  simulated: false,
  cloudKeys,
  poolKeys,
  poolDefaults: ({ template }) => (template === undefined ? {} : { size: fromTemplate, image: fromTemplate }),
  place: (settings) => readCloudSettings(settings).endpoint ?? 'ONE_XMLRPC',
  review,
  async open(cloud, context) {
    const { openNebula } = await import('./provider.ts');
    return openNebula(cloud, context);
  },
};
