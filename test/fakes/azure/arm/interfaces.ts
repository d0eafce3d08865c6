import { referenced, references, refuseIfUsed, types, type Kind } from './kind.ts';
import { prefixOf, rangeOf } from './networks.ts';
import { inGroup, route } from './route.ts';
import { ok, refuse, same } from './wire.ts';
import { parentIdOf, parentOfAction, type Resource, type World } from './world.ts';

const documentationRanges = ['203.0.113', '198.51.100', '192.0.2'];

/** The ranges hold 762 addresses, so beyond that they repeat. */
function nextPublicAddress(world: World): string {
  const notes = world.notes('addresses');
  const index = (notes.last = (notes.last ?? -1) + 1);
  return `${documentationRanges[Math.floor(index / 254) % 3]}.${(index % 254) + 1}`;
}

const leasesOf = (world: World, subnetId: string): Map<string, string> => (world.notes(subnetId).leases ??= new Map());

/** Azure keeps the first four addresses of a subnet, and the last. */
function lease(world: World, subnet: Resource, holder: string, wanted?: string): string {
  const leases = leasesOf(world, subnet.id);
  const [first, last] = rangeOf(prefixOf(subnet));
  for (let number = first + 4; number < last; number++) {
    const address = `${number >>> 24}.${(number >>> 16) & 255}.${(number >>> 8) & 255}.${number & 255}`;
    if ((wanted ?? address) !== address || (leases.get(address) ?? holder) !== holder) continue;
    leases.set(address, holder);
    return address;
  }
  return wanted
    ? refuse(400, 'PrivateIPAddressInUse', `${wanted} is not a free address of subnet ${subnet.name}.`)
    : refuse(400, 'SubnetIsFull', `Subnet ${subnet.name} with address prefix ${prefixOf(subnet)} is full.`);
}

export const availabilityRoute = route(
  'VirtualNetworks_CheckIPAddressAvailability',
  `GET ${inGroup}/providers/Microsoft.Network/virtualNetworks/{}/checkIPAddressAvailability`,
  (world, { path, url }) => {
    const subnets = world.list(world.get(parentOfAction(path)).id, types.subnet);
    return ok({ available: !subnets.some(({ id }) => leasesOf(world, id).has(url.searchParams.get('ipAddress')!)) });
  },
);

export const interfaces: Kind = {
  type: types.interface,
  actions: 'NetworkInterfaces',
  admit(world, nic, old) {
    referenced(world, nic, nic.properties.networkSecurityGroup);
    if (!nic.properties.ipConfigurations?.length)
      refuse(400, 'NetworkInterfaceMustHaveAtLeastOneIpConfiguration', `${nic.name} has no IP configuration.`);
    for (const [index, configuration] of nic.properties.ipConfigurations.entries()) {
      const { properties } = configuration;
      const subnet = referenced(world, nic, properties.subnet ?? {})!;
      referenced(world, nic, { id: parentIdOf(subnet.id) });
      const address = referenced(world, nic, properties.publicIPAddress);
      const rival = address && world.usersOf(address.id, types.interface).find(({ id }) => id !== nic.id);
      if (rival) refuse(400, 'PublicIPAddressInUse', `${address.id} is in use by ${rival.id}.`);
      configuration.id = `${nic.id}/ipConfigurations/${configuration.name}`;
      const isStatic = same((properties.privateIPAllocationMethod ??= 'Dynamic'), 'Static');
      const wanted = (isStatic ? configuration : old?.properties.ipConfigurations[index])?.properties.privateIPAddress;
      properties.privateIPAddress = lease(world, subnet, configuration.id, wanted);
      properties.primary ??= index === 0;
    }
  },
  guard(world, nic) {
    if (nic.properties.privateEndpoint)
      refuse(400, 'NicInUseWithPrivateEndpoint', `${nic.id} is in use with a private endpoint.`);
    refuseIfUsed(world.usersOf(nic.id, types.machine), 'NicInUse', nic);
    if (world.notes(nic.id).reservedFor-- > 0)
      refuse(400, 'NicReservedForAnotherVm', `${nic.name} is reserved for 180 seconds.`);
  },
  release(world, nic) {
    for (const { properties } of nic.properties.ipConfigurations)
      leasesOf(world, properties.subnet.id).delete(properties.privateIPAddress);
  },
  derived: (world, { id }) => ({ virtualMachine: references(world.usersOf(id, types.machine))?.[0] }),
};

export const addresses: Kind = {
  type: types.address,
  actions: 'PublicIPAddresses',
  admit(world, address, old) {
    const { properties, location } = address;
    const isStatic = same(properties.publicIPAllocationMethod, 'Static');
    if (!same((address.sku ??= { name: 'Standard' }).name, 'Basic') && !isStatic)
      refuse(400, 'StandardSkuPublicIPAddressMustBeStatic', `Standard public IP ${address.name} must be Static.`);
    const label = properties.dnsSettings?.domainNameLabel;
    if (label) properties.dnsSettings.fqdn = `${label}.${location}.cloudapp.example`;
    properties.ipAddress = old?.properties.ipAddress ?? nextPublicAddress(world);
  },
  guard(world, address) {
    const users = [types.interface, types.gateway].flatMap((type) => world.usersOf(address.id, type));
    refuseIfUsed(users, 'PublicIPAddressCannotBeDeleted', address);
  },
  derived: (world, { id }) => ({
    natGateway: references(world.usersOf(id, types.gateway))?.[0],
    ipConfiguration: references(
      world
        .usersOf(id, types.interface)
        .flatMap(({ properties }) => properties.ipConfigurations)
        .filter(({ properties }) => same(properties.publicIPAddress?.id, id)),
    )?.[0],
  }),
};
