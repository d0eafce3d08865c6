import type { ProviderDefinition } from '../definition.ts';
import { review } from './review.ts';
import { cloudKeys, poolKeys, readCloudSettings } from './settings.ts';

export const aws: ProviderDefinition = {
  name: 'aws',
  simulated: false,
  cloudKeys,
  poolKeys,
  place: (settings) => readCloudSettings(settings).region,
  review,
  async open(cloud, context) {
    const { openAws } = await import('./provider.ts');
    return openAws(cloud, context);
  },
};
