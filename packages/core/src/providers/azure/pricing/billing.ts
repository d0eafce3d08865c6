import type { Billing } from '../../../cloud/pricing.ts';
import { windowsPools } from '../details.ts';
import { usualFilesystem } from '../filesystems/check.ts';
import { diskTypes } from '../review.ts';
import { publicEndpoint, readCloudSettings, type WrittenSettings } from '../settings.ts';
import { typeOf } from '../sizes.ts';

/** Null for a cloud that is not the public Azure, unless it names a list. */
export function priceEndpointOf({ endpoint, authority, price_endpoint }: WrittenSettings): string | null {
  const signIn = authority ?? process.env.AZURE_AUTHORITY_HOST;
  const isPublic =
    endpoint === publicEndpoint && (!signIn || /^https:\/\/login\.microsoftonline\.com\/?$/.test(signIn));
  return price_endpoint ?? (isPublic ? 'https://prices.azure.com' : null);
}

export const billing: Billing = {
  // That of most Linux images.
  usualDisk: { type: diskTypes[0], sizeGb: 30 },
  usualFilesystem,
  windowsDiskGb: 127,
  windowsPools,
  list: { source: (settings) => priceEndpointOf(readCloudSettings(settings)), typeOf },
};
