import { referenced, references, refuseIfUsed, types, type Kind } from './kind.ts';
import { refuse, same } from './wire.ts';
import { parentIdOf, type Resource, type World } from './world.ts';

/** The first and last address of a prefix, as numbers. */
export function rangeOf(prefix: string): [number, number] {
  const [, address, bits] = /^((?:\d+\.){3}\d+)\/(\d+)$/.exec(prefix) ?? [];
  const first = address?.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0);
  const size = 2 ** (32 - Number(bits));
  if (first % size !== 0) refuse(400, 'InvalidCIDRNotation', `The address prefix ${prefix} is not valid CIDR.`);
  return [first, first + size - 1];
}

export const prefixOf = ({ properties }: Resource): string =>
  properties.addressPrefix ?? properties.addressPrefixes?.[0];

function admitSubnet(world: World, subnet: Resource, network: Resource): void {
  const [first, last] = rangeOf(prefixOf(subnet));
  const spaces = network.properties.addressSpace.addressPrefixes.map(rangeOf);
  if (!spaces.some(([from, to]: number[]) => from <= first && last <= to) || last - first < 7)
    refuse(400, 'NetcfgSubnetRangeOutsideVnet', `Subnet '${subnet.name}' does not fit in '${network.name}'.`);
  referenced(world, network, subnet.properties.networkSecurityGroup);
  referenced(world, network, subnet.properties.natGateway);
  referenced(world, network, subnet.properties.routeTable);
}

export const subnets: Kind = {
  type: types.subnet,
  actions: 'Subnets',
  admit: (world, subnet) => admitSubnet(world, subnet, world.get(parentIdOf(subnet.id))),
  guard: (world, it) => refuseIfUsed(world.usersOf(it.id, types.interface), 'InUseSubnetCannotBeDeleted', it),
  derived: (world, { id }) => ({
    ipConfigurations: references(
      world
        .usersOf(id, types.interface)
        .flatMap(({ properties }) => properties.ipConfigurations)
        .filter(({ properties }) => same(properties.subnet.id, id)),
    ),
  }),
};

export const networks: Kind = {
  type: types.network,
  actions: 'VirtualNetworks',
  names: /^[a-z\d][\w.-]{0,62}\w$/i,
  admit(world, network) {
    const { subnets: given, addressSpace } = network.properties;
    if (!addressSpace?.addressPrefixes?.length)
      refuse(400, 'InvalidRequestFormat', `Virtual network ${network.name} has no address space.`);
    if (!given) return;
    const wanted: Resource[] = given.map(({ name, properties }: Resource) => ({
      id: `${network.id}/subnets/${name}`,
      name,
      type: types.subnet,
      properties: { ...properties, provisioningState: 'Succeeded' },
    }));
    const unwanted = world.list(network.id).filter(({ id }) => !wanted.some((it) => same(it.id, id)));
    for (const subnet of wanted) admitSubnet(world, subnet, network);
    for (const subnet of unwanted) subnets.guard!(world, subnet);
    for (const subnet of unwanted) world.drop(subnet.id);
    for (const subnet of wanted) world.save(subnet);
    delete network.properties.subnets;
  },
  guard: (world, { id }) => world.list(id).forEach((subnet) => subnets.guard!(world, subnet)),
  release: (world, { id }) => world.list(id).forEach((subnet) => world.drop(subnet.id)),
  derived: (world, { id }) => ({
    subnets: world.list(id).map((it) => ({ ...it, properties: { ...it.properties, ...subnets.derived!(world, it) } })),
  }),
};

export const securityGroups: Kind = {
  type: types.securityGroup,
  actions: 'NetworkSecurityGroups',
  admit(world, { id, properties }) {
    const taken = new Set<string>();
    for (const rule of (properties.securityRules ??= [])) {
      const { priority, direction, sourceAddressPrefix, sourceAddressPrefixes } = rule.properties;
      if (!(priority >= 100 && priority <= 4096))
        refuse(400, 'SecurityRuleInvalidPriority', `Security rule ${rule.name} needs a priority from 100 to 4096.`);
      if (taken.has(direction + priority))
        refuse(400, 'SecurityRuleConflict', `Security rule ${rule.name} has the priority and direction of another.`);
      if (!sourceAddressPrefix && !sourceAddressPrefixes?.length && !rule.properties.sourceApplicationSecurityGroups)
        refuse(400, 'SecurityRuleParametersMissing', `Security rule ${rule.name} has no source.`);
      const ranges: [number, number][] = (sourceAddressPrefixes ?? [])
        .filter((it: string) => /^[\d.]+\/\d+$/.test(it))
        .map(rangeOf);
      if (ranges.some(([first, last], at) => ranges.slice(0, at).some(([from, to]) => first <= to && from <= last)))
        refuse(
          400,
          'OverlappingSubnetsNotPermittedInSecurityRule',
          `The sources of security rule ${rule.name} overlap.`,
        );
      for (const group of rule.properties.destinationApplicationSecurityGroups ?? []) world.get(group.id);
      taken.add(direction + priority);
      rule.id = `${id}/securityRules/${rule.name}`;
    }
  },
  guard(world, group) {
    const users = [types.subnet, types.interface].flatMap((type) => world.usersOf(group.id, type));
    refuseIfUsed(users, 'InUseNetworkSecurityGroupCannotBeDeleted', group);
  },
  derived: (world, { id }) => ({
    subnets: references(world.usersOf(id, types.subnet)),
    networkInterfaces: references(world.usersOf(id, types.interface)),
  }),
};

export const gateways: Kind = {
  type: types.gateway,
  actions: 'NatGateways',
  admit(world, gateway) {
    for (const reference of gateway.properties.publicIpAddresses ?? [])
      if (!same(referenced(world, gateway, reference)!.sku.name, gateway.sku?.name))
        refuse(400, 'NatGatewayAndPublicIpSkuMismatch', `${gateway.name} and its address differ in their SKU.`);
  },
  guard: (world, it) => refuseIfUsed(world.usersOf(it.id, types.subnet), 'InUseNatGatewayCannotBeDeleted', it),
  derived: (world, { id }) => ({ subnets: references(world.usersOf(id, types.subnet)) }),
};
