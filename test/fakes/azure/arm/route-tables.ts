import { randomUUID } from 'node:crypto';
import { references, refuseIfUsed, types, type Kind } from './kind.ts';
import { rangeOf } from './networks.ts';
import { refuse, same } from './wire.ts';

export const routeTables: Kind = {
  type: types.routeTable,
  actions: 'RouteTables',
  admit(_, table) {
    const routes = (table.properties.routes ??= []);
    if (routes.length > 400) refuse(400, 'RouteLimitReached', `${table.name} can hold 400 routes.`);
    const taken = new Set<string>();
    for (const route of routes) {
      const { addressPrefix, nextHopType, nextHopIpAddress } = route.properties;
      rangeOf(addressPrefix);
      if (!/^[a-z\d]([\w.-]{0,78}\w)?$/i.test(route.name))
        refuse(400, 'InvalidResourceName', `Resource name ${route.name} is invalid.`);
      if (taken.has(addressPrefix)) refuse(400, 'RouteConflict', `Two routes have the prefix ${addressPrefix}.`);
      if (same(nextHopType, 'VirtualAppliance') !== Boolean(nextHopIpAddress))
        refuse(400, 'MissingNextHopIpAddress', 'An appliance needs an address, and no other hop takes one.');
      taken.add(addressPrefix);
      route.id = `${table.id}/routes/${route.name}`;
    }
    table.etag = `W/"${randomUUID()}"`;
  },
  guard: (world, it) => refuseIfUsed(world.usersOf(it.id, types.subnet), 'InUseRouteTableCannotBeDeleted', it),
  derived: (world, { id }) => ({ subnets: references(world.usersOf(id, types.subnet)) }),
};
