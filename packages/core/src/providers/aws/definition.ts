import type { ProviderDefinition } from '../../cloud/definition.ts';
import { hasNatGateway } from './details.ts';
import { elasticluster } from './elasticluster.ts';
import { billing } from './pricing/billing.ts';
import { review } from './review.ts';
import { cloudKeys, poolKeys, readCloudSettings } from './settings.ts';
import { noticeCheck } from './spot-notice.ts';

export const aws: ProviderDefinition = {
  name: 'aws',
  simulated: false,
  features: {
    title: 'AWS',
    ownNetwork: 'a VPC',
    joins: 'subnets',
    nat: true,
    sshFrom: true,
    spot: true,
    publicAddress: 'changes at power off',
    zones: 'for each pool',
    spreading: 'a subnet in each',
    reservations: 'Capacity Reservations and Blocks',
    fabric: 'EFA, and a placement group',
    powerOff: 'stops; disks are billed',
    hostKeys: true,
    console: 'the last 64 kB',
    stacks: true,
    volumes: 'EBS',
    volumeGrowth: 'while attached',
    backups: 'snapshots',
    filesystems: 'EFS',
    lustre: 'an FSx file system',
    gateways: 'VPC routes',
    images: 'AMIs',
    idempotentLaunch: true,
    testedAgainst: 'moto',
  },
  charges: { billsStopped: () => false, spotCannotStop: true, addresses: 'while running', billsNat: hasNatGateway },
  cloudKeys,
  poolKeys,
  place: (settings) => readCloudSettings(settings).region,
  review,
  starter: { settings: ['region: eu-west-1'], image: 'ubuntu-24.04', user: 'ubuntu' },
  noticeCheck,
  billing,
  elasticluster,
  bucket: {
    scheme: 's3',
    example: 's3://bucket/prefix',
    parts: [/^[A-Za-z0-9][\w.-]{1,254}$/],
    keys: ['endpoint', 'region', 'profile'],
    variables: ['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'],
    open: async (address, askForCode) => (await import('./bucket.ts')).openS3Bucket(address, askForCode),
  },
  async open(cloud, context) {
    const { openAws } = await import('./provider.ts');
    return openAws(cloud, context);
  },
};
