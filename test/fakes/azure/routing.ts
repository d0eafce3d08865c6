import type { Listing } from '../../contract/providers/gateways.ts';
import { types } from './arm/kind.ts';
import { same } from './arm/wire.ts';
import { groupIdOf, isUnder } from './arm/world.ts';
import type { TestAzure } from './server.ts';

const listOf = (rule: any, key: string): string[] => [rule[key] ?? [], rule[`${key}es`] ?? []].flat();

/** What the server's own resources say of a machine as the router of its group. */
export function routingIn(azure: TestAzure, machineId: string): Listing {
  const all = (type: string) => azure.resources(type).filter(({ id }) => isUnder(id, groupIdOf(machineId)));
  const nics = all(types.interface);
  const nic = nics.find(({ properties }) => same(properties.virtualMachine?.id, machineId))!;
  const ipOf = ({ properties }: any) => properties.ipConfigurations[0].properties.privateIPAddress;
  const routes = all(types.subnet).map(({ properties }): any[] => {
    const table = all(types.routeTable).find(({ id }) => same(id, properties.routeTable?.id));
    return table?.properties.routes.map((route: any) => route.properties) ?? [];
  });
  const [cidr] = all(types.network)[0].properties.addressSpace.addressPrefixes;
  const rules: any[] = all(types.securityGroup)[0]
    .properties.securityRules.map((rule: any) => rule.properties)
    .filter(({ access, direction }: any) => access === 'Allow' && direction === 'Inbound');
  const udpPortsOf = (it: unknown) =>
    rules
      .filter((rule) => rule.protocol === 'Udp' && ['*', cidr, ipOf(it)].includes(rule.destinationAddressPrefix))
      .map((rule) => Number(rule.destinationPortRange));
  return {
    routes: routes.map((each) =>
      each
        .filter((route) => route.nextHopType === 'VirtualAppliance' && route.nextHopIpAddress === ipOf(nic))
        .map((route) => route.addressPrefix),
    ),
    routed: routes.flat().map((route) => route.addressPrefix),
    admitted: rules
      .filter((rule) => rule.protocol === '*' && rule.destinationAddressPrefix === cidr)
      .flatMap((rule) => listOf(rule, 'sourceAddressPrefix')),
    forwards: nic.properties.enableIPForwarding === true,
    udpPorts: { gateway: udpPortsOf(nic), others: nics.filter((it) => it !== nic).flatMap(udpPortsOf) },
  };
}

/** Adds a route to the only table, as a user might by hand. */
export function addRoute(azure: TestAzure, addressPrefix: string) {
  const edit = (change: (routes: any[]) => any[]) => {
    const [{ id, location, tags, properties }] = azure.resources(types.routeTable);
    azure.send('PUT', id, { location, tags, properties: { routes: change(properties.routes) } });
  };
  edit((routes) => [...routes, { name: 'by-hand', properties: { addressPrefix, nextHopType: 'None' } }]);
  return { remove: async () => edit((routes) => routes.filter(({ name }) => name !== 'by-hand')) };
}
