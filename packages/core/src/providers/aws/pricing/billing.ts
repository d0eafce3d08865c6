import type { Billing } from '../../../cloud/pricing.ts';
import { defaultEfsType } from '../filesystems/types.ts';
import { defaultDiskType } from '../review.ts';
import { hasOwnEndpoint, readCloudSettings } from '../settings.ts';
import { typeOf } from '../sizes.ts';
import { creditsAtFullLoad } from './cpu-credits.ts';

export function currencyIn(region: string): string {
  return region.startsWith('cn-') ? 'CNY' : 'USD';
}

/** The SDK's own variable for this service. */
export function priceEndpoint(): string | undefined {
  return process.env.AWS_ENDPOINT_URL_PRICING || undefined;
}

export const billing: Billing = {
  currency: (settings) => currencyIn(readCloudSettings(settings).region),
  // That of Ubuntu's, Debian's and Amazon's images.
  usualDisk: { type: defaultDiskType, sizeGb: 8 },
  usualFilesystem: ({ type }) => ({ sizeGb: null, type: type ?? defaultEfsType }),
  windowsDiskGb: 30,
  loadCharge: creditsAtFullLoad,
  list: {
    source(settings) {
      const isElsewhere = hasOwnEndpoint(readCloudSettings(settings)) || Boolean(process.env.AWS_ENDPOINT_URL_EC2);
      return priceEndpoint() ?? (isElsewhere ? null : 'public');
    },
    typeOf,
  },
};
