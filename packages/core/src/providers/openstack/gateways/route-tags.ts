import { type NeutronResources, retag } from '../neutron.ts';
import type { OpenStackSession } from '../session.ts';

// A route and an address pair have no description, so the router's tags say which of them are Muster's.
type NeutronRouter = NeutronResources['router'];
export type ExtraRoute = NeutronRouter['routes'][number];

export interface RouteTags {
  /** Each also stands for a pair on the port that has its next hop. */
  routes: ExtraRoute[];
  /** The port that was last made to forward. */
  portId: string | undefined;
}

export function readRouteTags({ tags }: NeutronRouter): RouteTags {
  const routes = tags.flatMap((tag) => {
    const [, destination, nexthop] = /^muster-route=(\S+)@(\S+)$/.exec(tag) ?? [];
    return destination && nexthop ? { destination, nexthop } : [];
  });
  return { routes, portId: tags.flatMap((tag) => /^muster-gateway=(.+)$/.exec(tag)?.[1] ?? [])[0] };
}

/** Returns the router with its new tags. */
export async function writeRouteTags(
  session: OpenStackSession,
  router: NeutronRouter,
  { routes, portId }: RouteTags,
): Promise<NeutronRouter> {
  const ours = new Set(routes.map(({ destination, nexthop }) => `muster-route=${destination}@${nexthop}`));
  if (portId !== undefined) ours.add(`muster-gateway=${portId}`);
  return { ...router, tags: await retag(session, 'router', router, [...ours]) };
}

export function isAmong(routes: readonly ExtraRoute[], { destination, nexthop }: ExtraRoute): boolean {
  return routes.some((it) => it.destination === destination && it.nexthop === nexthop);
}
