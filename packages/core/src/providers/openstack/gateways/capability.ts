import type { Gateways } from '../../../cloud/gateways.ts';
import type { OpenStackSession } from '../session.ts';
import { inspect } from './inspect.ts';
import { route } from './routes.ts';

export function openGateways(session: OpenStackSession): Gateways {
  const { attempt } = session;
  return {
    // Neutron's default `max_allowed_address_pair`. One pair of 0.0.0.0/0 would not do: a port's pairs count as
    // members of its security group, so the cluster's nodes would let in the whole world.
    mostRanges: 10,
    route: (cluster, machineId, ranges, watch) =>
      attempt(`set the routes of ${cluster.name}`, route(session, cluster, { machineId, ranges }, watch), watch),
    inspect: (cluster, machineId) =>
      attempt(`read the routes of ${cluster.name}`, inspect(session, cluster, machineId)),
  };
}
