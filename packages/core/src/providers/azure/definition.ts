import { wantsNat } from '../../cloud/charges.ts';
import type { ProviderDefinition } from '../../cloud/definition.ts';
import { elasticluster } from './elasticluster.ts';
import { billing } from './pricing/billing.ts';
import { review } from './review.ts';
import { cloudKeys, poolKeys, readCloudSettings } from './settings.ts';
import { noticeCheck } from './spot-notice.ts';

export const azure: ProviderDefinition = {
  name: 'azure',
  simulated: false,
  features: {
    title: 'Azure',
    ownNetwork: 'a virtual network',
    joins: 'one subnet',
    nat: true,
    sshFrom: true,
    spot: true,
    publicAddress: 'kept at power off',
    zones: 'for each pool',
    spreading: 'one subnet spans them',
    reservations: 'a capacity reservation group',
    fabric: 'InfiniBand, in an availability set',
    filesystems: 'Azure Files, over NFS',
    powerOff: 'deallocates; disks and addresses are billed',
    hostKeys: false,
    console: 'boot diagnostics',
    stacks: true,
    volumes: 'managed disks',
    volumeGrowth: 'while attached, below 4 TiB',
    backups: 'snapshots',
    gateways: 'a route table',
    images: 'gallery images',
    idempotentLaunch: true,
    testedAgainst: 'a stand-in',
  },
  charges: { billsStopped: () => false, addresses: 'until removed', billsNat: wantsNat },
  cloudKeys,
  poolKeys,
  place(settings) {
    const { location, subscription = '$AZURE_SUBSCRIPTION_ID' } = readCloudSettings(settings);
    return `${location}, ${subscription}`;
  },
  review,
  noticeCheck,
  billing,
  elasticluster,
  bucket: {
    scheme: 'az',
    example: 'az://account/container/prefix',
    parts: [/^[a-z0-9]{3,24}$/, /^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$/],
    keys: ['endpoint'],
    variables: ['AZURE_STORAGE_SERVICE_ENDPOINT'],
    open: async (address) => (await import('./bucket.ts')).openBlobContainer(address),
  },
  async open(cloud, context) {
    const { openAzure } = await import('./provider.ts');
    return openAzure(cloud, context);
  },
};
