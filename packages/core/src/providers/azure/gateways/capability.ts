import type { Gateways } from '../../../cloud/gateways.ts';
import type { Session } from '../session.ts';
import { runJob } from '../waits.ts';
import { mostRoutes, route } from './route.ts';
import { readStanding, routingOf } from './standing.ts';

export function openGateways(session: Session): Gateways {
  return {
    mostRanges: mostRoutes,
    route: (cluster, machineId, ranges, watch) =>
      runJob(session, watch, `set the routes of ${cluster.name}`, (job) => route(job, cluster, machineId, ranges)),
    inspect: (cluster, machineId) =>
      session.attempt(`read the routes of ${cluster.name}`, readStanding(session, cluster, machineId).then(routingOf)),
  };
}
