import type {
  OSProfile,
  SecurityProfile,
  VirtualMachine,
  VirtualMachineIdentity,
} from '@azure/arm-compute/models/compute';
import { MusterError } from '../../base/errors.ts';
import { encodeUserData } from '../../cloud/cloud-init.ts';
import type { Batch } from '../../cloud/contract.ts';
import { launchKeysOf, userDataWithKeys } from '../../cloud/launch-keys.ts';
import type { Cluster } from '../../model/cluster.ts';
import { isWidelyAccepted } from '../../model/login-keys.ts';
import type { Pool } from '../../model/template.ts';
import { detailsOf } from './details.ts';
import type { FixedInterface } from './fixed-interface.ts';
import { parseMarketplaceImage } from './image-names.ts';
import { chosenPassword, defaultUser, randomPassword } from './login.ts';
import { computerName, diskName, vmName } from './names.ts';
import type { NetworkIds } from './network/template.ts';
import { destinationOf } from './placement/destination.ts';
import { placementGroupsOf } from './placement/groups.ts';
import { diskTypeOf } from './review.ts';
import { type CloudSettings, readPoolSettings } from './settings.ts';
import { nodeTags, withCloudTags } from './tags.ts';

export interface VmRequest {
  name: string;
  /** May hold a password. */
  body: VirtualMachine;
  /** To be made first, for a node with a fixed address: a VM's own request has no place for one. */
  fixed: FixedInterface | undefined;
}

/**
 * Compute makes each VM's interface, address and disk from this one request, and deletes them with the VM. Only the disk
 * takes the VM's tags by itself.
 */
export function vmRequests(cluster: Cluster, batch: Batch, networkIds: NetworkIds, cloud: CloudSettings): VmRequest[] {
  const { location } = cloud;
  const pool = cluster.template.pools.find(({ name }) => name === batch.pool);
  const image = cluster.resolution.pools.find(({ name }) => name === batch.pool)?.image;
  const boot = detailsOf(cluster).pools.find((other) => other.pool === batch.pool);
  if (!pool || !image || !boot)
    throw new MusterError('invalid', `${cluster.name} has no pool named ${batch.pool} on Azure.`);
  const settings = readPoolSettings(pool);
  const { zone, market, reservation } = destinationOf(cluster, batch);
  const zones = zone === null ? undefined : [zone];
  const { set, proximity } = placementGroupsOf(pool);

  const { name: alias, ip, tags: userTags = pool.tags } = batch.own ?? {};

  return batch.numbers.map((number) => {
    const name = vmName(pool.name, number, batch.token);
    const tags = withCloudTags(cloud, { ...userTags, ...nodeTags(cluster, { pool: pool.name, number, name: alias }) });
    const shared = {
      tags,
      enableAcceleratedNetworking: settings.accelerated_networking || boot.accelerated === true,
      networkSecurityGroup: { id: networkIds.securityGroup },
    };
    const fixed =
      ip === undefined
        ? undefined
        : {
            id: networkIds.interface(name),
            ip,
            subnet: networkIds.subnet,
            addressId: pool.publicIp ? networkIds.address(name) : undefined,
            zones,
            body: { location, ...shared },
          };
    const address = {
      name,
      tags,
      sku: { name: 'Standard' },
      publicIPAllocationMethod: 'Static',
      deleteOption: 'Delete',
    };
    const body: VirtualMachine = {
      location,
      tags,
      zones,
      plan: boot.plan ?? undefined,
      identity: identityOf(settings.identity),
      hardwareProfile: { vmSize: batch.type },
      storageProfile: {
        imageReference: parseMarketplaceImage(image) ?? { id: image },
        osDisk: {
          name: diskName(name, cluster.id),
          createOption: 'FromImage',
          deleteOption: 'Delete',
          caching: 'ReadWrite',
          diskSizeGB: pool.disk.sizeGb ?? undefined,
          managedDisk: { storageAccountType: diskTypeOf(pool) },
        },
      },
      osProfile: osProfileOf(cluster, pool, computerName(pool.name, number, boot.isWindows, alias), boot.isWindows),
      networkProfile: fixed
        ? { networkInterfaces: [{ id: fixed.id, primary: true, deleteOption: 'Delete' }] }
        : {
            networkApiVersion: '2022-11-01',
            networkInterfaceConfigurations: [
              {
                name,
                ...shared,
                primary: true,
                deleteOption: 'Delete',
                ipConfigurations: [
                  {
                    name: 'primary',
                    primary: true,
                    subnet: { id: networkIds.subnet },
                    publicIPAddressConfiguration: pool.publicIp ? address : undefined,
                  },
                ],
              },
            ],
          },
      availabilitySet: set === undefined ? undefined : { id: networkIds.availabilitySet(set) },
      proximityPlacementGroup: proximity === undefined ? undefined : { id: networkIds.proximityGroup(proximity) },
      capacityReservation: reservation === undefined ? undefined : { capacityReservationGroup: { id: reservation } },
      securityProfile: securityOf(boot.trustedLaunch, settings.trusted_launch),
      // With no storage account named, Azure keeps the console in one of its own.
      diagnosticsProfile: { bootDiagnostics: { enabled: true } },
      // A price of -1 is the ordinary one, so that only a lack of room evicts the VM.
      ...(market === 'spot' && { priority: 'Spot', evictionPolicy: 'Delete', billingProfile: { maxPrice: -1 } }),
    };
    return { name, body, fixed };
  });
}

/** Left to Azure, it may be Trusted Launch, which would tie the VM, and any image of it, to the sizes that have that. */
function securityOf(imageNeedsIt: boolean, poolWantsIt: boolean): SecurityProfile {
  if (poolWantsIt)
    return { securityType: 'TrustedLaunch', uefiSettings: { secureBootEnabled: true, vTpmEnabled: true } };
  return { securityType: imageNeedsIt ? 'TrustedLaunch' : 'Standard' };
}

function identityOf(identities: string[]): VirtualMachineIdentity | undefined {
  const assigned = identities.filter((identity) => identity !== 'system');
  if (assigned.length === 0) return identities.length > 0 ? { type: 'SystemAssigned' } : undefined;
  return {
    type: assigned.length < identities.length ? 'SystemAssigned, UserAssigned' : 'UserAssigned',
    userAssignedIdentities: Object.fromEntries(assigned.map((id) => [id, {}])),
  };
}

function osProfileOf(cluster: Cluster, pool: Pool, hostName: string, isWindows: boolean): OSProfile {
  const { template } = cluster;
  const keys = launchKeysOf(cluster).filter(isWidelyAccepted);
  const adminUsername = pool.user ?? template.login?.user ?? defaultUser;
  const profile = {
    computerName: hostName,
    adminUsername,
    customData: encodeUserData(isWindows ? pool.userData : userDataWithKeys(template, pool, keys)),
  };
  if (isWindows) return { ...profile, adminPassword: chosenPassword() ?? randomPassword() };
  // Azure makes no VM that has neither a key nor a password.
  if (keys.length === 0) return { ...profile, adminPassword: randomPassword() };
  const publicKeys = keys.map((keyData) => ({ path: `/home/${adminUsername}/.ssh/authorized_keys`, keyData }));
  return { ...profile, linuxConfiguration: { disablePasswordAuthentication: true, ssh: { publicKeys } } };
}
