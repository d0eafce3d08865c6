import * as applicationGroups from '@azure/arm-network/api/applicationSecurityGroups';
import * as endpoints from '@azure/arm-network/api/privateEndpoints';
import { type ResourceKind, resourceKinds } from '../resource-kinds.ts';

export const endpointKind: ResourceKind = {
  type: 'Microsoft.Network/privateEndpoints',
  list: endpoints.list,
  remove: endpoints.$delete,
};

export const applicationGroupKind: ResourceKind = {
  type: 'Microsoft.Network/applicationSecurityGroups',
  list: applicationGroups.list,
  remove: applicationGroups.$delete,
};

/** An endpoint takes its interface with it, and the security group's rules refer to the application security group. */
export const kindsWithFilesystems: ResourceKind[] = [endpointKind, ...resourceKinds, applicationGroupKind];
