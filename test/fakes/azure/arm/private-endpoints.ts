import { interfaces } from './interfaces.ts';
import { referenced, refuseIfUsed, types, type Kind } from './kind.ts';
import { accountType, endpointType } from './storage-accounts.ts';
import { refuse, same } from './wire.ts';
import { groupIdOf } from './world.ts';

export const applicationGroups: Kind = {
  type: 'Microsoft.Network/applicationSecurityGroups',
  actions: 'ApplicationSecurityGroups',
  guard(world, group) {
    const users = [endpointType, types.securityGroup].flatMap((type) => world.usersOf(group.id, type));
    refuseIfUsed(users, 'InUseApplicationSecurityGroupCannotBeDeleted', group);
  },
};

/** Each has an interface, which Azure makes beside it without tags, and deletes with it. */
export const privateEndpoints: Kind = {
  type: endpointType,
  actions: 'PrivateEndpoints',
  lists: ['List', 'ListBySubscription'],
  admit(world, endpoint, old) {
    const { id, name, location, properties } = endpoint;
    if (old?.properties.provisioningState === 'Updating')
      refuse(409, 'AnotherOperationInProgress', `Another operation on ${name} is in progress.`);
    for (const group of properties.applicationSecurityGroups ?? []) referenced(world, endpoint, group);
    const connection = properties.privateLinkServiceConnections[0].properties;
    const target = world.find(connection.privateLinkServiceId);
    if (!same(target?.type, accountType))
      refuse(404, 'ResourceNotFound', `The resource ${connection.privateLinkServiceId} was not found.`);
    if (connection.groupIds?.join() !== 'file')
      refuse(400, 'PrivateEndpointBadRequest', `The account has no group ${connection.groupIds}.`);
    connection.privateLinkServiceConnectionState ??= { status: 'Approved', description: 'Auto-Approved' };
    const ipConfigurations = [{ name: 'privateEndpointIpConfig', properties: { subnet: properties.subnet } }];
    const nic = {
      id: `${groupIdOf(id)}/providers/${types.interface}/${name}.nic`,
      name: `${name}.nic`,
      type: types.interface,
      location,
      properties: { ipConfigurations, privateEndpoint: { id }, provisioningState: 'Succeeded' },
    };
    interfaces.admit!(world, nic, world.find(nic.id));
    properties.networkInterfaces = [{ id: world.save(nic).id }];
  },
  provision: (world, endpoint) => world.failIfDoomed(endpoint),
  release(world, { properties }) {
    const nic = world.get(properties.networkInterfaces[0].id);
    world.drop(nic.id);
    interfaces.release!(world, nic);
  },
};
