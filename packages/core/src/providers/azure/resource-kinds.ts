import * as sets from '@azure/arm-compute/api/availabilitySets';
import * as disks from '@azure/arm-compute/api/disks';
import * as proximityGroups from '@azure/arm-compute/api/proximityPlacementGroups';
import * as gateways from '@azure/arm-network/api/natGateways';
import * as interfaces from '@azure/arm-network/api/networkInterfaces';
import * as securityGroups from '@azure/arm-network/api/networkSecurityGroups';
import * as addresses from '@azure/arm-network/api/publicIPAddresses';
import * as routeTables from '@azure/arm-network/api/routeTables';
import * as networks from '@azure/arm-network/api/virtualNetworks';
import type { OperationOptions } from '@azure-rest/core-client';
import type { ArmCall } from './operations.ts';
import type { AzureSession } from './session.ts';
import type { ArmTagged } from './tags.ts';

export interface GroupResource extends ArmTagged {
  id?: string | undefined;
  name?: string | undefined;
  /** What uses a disk, an interface and an address, in that order. */
  managedBy?: string | undefined;
  virtualMachine?: object | undefined;
  ipConfiguration?: object | undefined;
  /** What else can use an address. */
  natGateway?: object | undefined;
}

type Arm = AzureSession['arm'];

export interface ResourceKind {
  type: string;
  list: (arm: Arm, group: string) => AsyncIterable<GroupResource>;
  remove: (arm: Arm, group: string, name: string, options: OperationOptions) => ReturnType<ArmCall>;
}

export const natGatewayKind: ResourceKind = {
  type: 'Microsoft.Network/natGateways',
  list: gateways.list,
  remove: gateways.$delete,
};
export const addressKind: ResourceKind = {
  type: 'Microsoft.Network/publicIPAddresses',
  list: addresses.list,
  remove: addresses.$delete,
};
export const availabilitySetKind: ResourceKind = {
  type: 'Microsoft.Compute/availabilitySets',
  list: sets.list,
  remove: sets.$delete,
};
export const proximityGroupKind: ResourceKind = {
  type: 'Microsoft.Compute/proximityPlacementGroups',
  list: proximityGroups.listByResourceGroup,
  remove: proximityGroups.$delete,
};

/** All that a cluster can own besides VMs, in an order in which none is deleted while another still uses it. */
export const resourceKinds: ResourceKind[] = [
  { type: 'Microsoft.Network/networkInterfaces', list: interfaces.list, remove: interfaces.$delete },
  { type: 'Microsoft.Compute/disks', list: disks.listByResourceGroup, remove: disks.$delete },
  availabilitySetKind,
  proximityGroupKind,
  { type: 'Microsoft.Network/virtualNetworks', list: networks.list, remove: networks.$delete },
  { type: 'Microsoft.Network/routeTables', list: routeTables.list, remove: routeTables.$delete },
  natGatewayKind,
  addressKind,
  { type: 'Microsoft.Network/networkSecurityGroups', list: securityGroups.list, remove: securityGroups.$delete },
];
