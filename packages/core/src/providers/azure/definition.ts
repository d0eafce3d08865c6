import type { ProviderDefinition } from '../definition.ts';
import { review } from './review.ts';
import { cloudKeys, poolKeys, readCloudSettings } from './settings.ts';

export const azure: ProviderDefinition = {
  name: 'azure',
  simulated: false,
  cloudKeys,
  poolKeys,
  place(settings) {
    const { location, subscription } = readCloudSettings(settings);
    return `${location}, ${subscription}`;
  },
  review,
  async open(cloud, context) {
    const { openAzure } = await import('./provider.ts');
    return openAzure(cloud, context);
  },
};
