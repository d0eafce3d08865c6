import { listed } from '../../base/wording.ts';
import type { ProviderDefinition } from '../../cloud/definition.ts';
import type { Cloud, Pool } from '../../model/template.ts';
import { elasticluster } from './elasticluster.ts';
import { review } from './review.ts';
import { cloudKeys, poolKeys, readCloudSettings, readPoolSettings } from './settings.ts';

function powerOffModeOf({ settings }: Cloud, pool: Pool | undefined): string {
  return (pool && readPoolSettings(pool).power_off) ?? readCloudSettings(settings).power_off ?? 'stop';
}

export const openstack: ProviderDefinition = {
  name: 'openstack',
  simulated: false,
  features: {
    title: 'OpenStack',
    ownNetwork: 'a network, subnet and router',
    joins: 'networks, an interface in each',
    nat: true,
    sshFrom: true,
    spot: false,
    publicAddress: 'floating, kept at power off',
    zones: 'for each pool',
    spreading: "Nova's availability zones",
    powerOff: 'stops, and all may be charged; or shelves',
    hostKeys: true,
    console: 'if the hypervisor keeps a log',
    stacks: false,
    volumes: 'Cinder',
    volumeGrowth: 'while attached, if Cinder allows',
    backups: 'Cinder backups, if offered',
    gateways: "the router's extra routes, and allowed address pairs",
    images: 'a private Glance image',
    idempotentLaunch: false,
    testedAgainst: 'OpenStack Zed with fake drivers',
  },
  charges: {
    billsStopped: (cloud, pool) => powerOffModeOf(cloud, pool) === 'stop',
    unbilledStop: 'power_off: shelve',
    addresses: 'until removed',
    billsNat: () => false,
  },
  cloudKeys,
  poolKeys,
  place(settings) {
    const { cloud, auth_url, region, project, project_id } = readCloudSettings(settings);
    const parts = [cloud, auth_url, region, project_id ?? project].filter((part) => part !== undefined);
    return parts.join(', ') || 'from OS_* variables';
  },
  review,
  // A flavor's own disk is part of the flavor's price.
  billing: { usualDisk: { sizeGb: 0 } },
  elasticluster,
  notesOnPowerOff(cloud, pools) {
    const those = (mode: string): string[] =>
      pools.flatMap((pool) => (powerOffModeOf(cloud, pool) === mode ? pool.name : []));
    const [stopped, shelved] = [those('stop'), those('shelve')];
    return [
      stopped.length > 0 &&
        `The nodes of ${listed(stopped)} are stopped, not shelved. They keep their CPUs, memory, disks and addresses, which most clouds go on charging for in full.`,
      shelved.length > 0 &&
        `The nodes of ${listed(shelved)} are shelved. Their disks and addresses are kept, and still charged. Their CPUs and memory are released, and may not be available at \`power on\`.`,
    ].filter((note) => note !== false);
  },
  async open(cloud, context) {
    const { openOpenStack } = await import('./provider.ts');
    return openOpenStack(cloud, context);
  },
};
