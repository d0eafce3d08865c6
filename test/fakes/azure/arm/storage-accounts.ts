import type { Kind } from './kind.ts';
import { refuse, same } from './wire.ts';
import type { Resource, World } from './world.ts';

export const accountType = 'Microsoft.Storage/storageAccounts';
export const endpointType = 'Microsoft.Network/privateEndpoints';

function connectionsOf(world: World, { id }: Resource) {
  return world.list('', endpointType).flatMap((endpoint) => {
    const { privateLinkServiceId, privateLinkServiceConnectionState } =
      endpoint.properties.privateLinkServiceConnections[0].properties;
    if (!same(privateLinkServiceId, id)) return [];
    const properties = { privateEndpoint: { id: endpoint.id }, privateLinkServiceConnectionState };
    return { id: `${id}/privateEndpointConnections/${endpoint.name}`, name: endpoint.name, properties };
  });
}

export function refuseIfBusy({ properties }: Resource, code: string): void {
  if (properties.provisioningState !== 'Succeeded')
    refuse(409, code, 'Another operation on the storage account has not finished.');
}

export const storageAccounts: Kind = {
  type: accountType,
  actions: 'StorageAccounts',
  lists: ['ListByResourceGroup', 'List'],
  names: /^[a-z\d]{3,24}$/,
  admit(world, account, old) {
    if (old) refuseIfBusy(old, 'StorageAccountOperationInProgress');
    else if (world.list('', accountType).some(({ name }) => name === account.name))
      refuse(409, 'StorageAccountAlreadyTaken', `The storage account named ${account.name} is already taken.`);
    if (account.kind === 'FileStorage' && !/^Premium_[LZ]RS$/.test(account.sku?.name))
      refuse(400, 'InvalidAccountType', `The SKU ${account.sku?.name} does not suit the kind FileStorage.`);
    account.properties.creationTime = old?.properties.creationTime ?? new Date().toISOString();
  },
  derived: (world, account) => ({
    provisioningState: account.properties.provisioningState === 'Succeeded' ? 'Succeeded' : 'Creating',
    privateEndpointConnections: connectionsOf(world, account),
  }),
};
