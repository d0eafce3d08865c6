import type { Gateways } from '../../../cloud/gateways.ts';
import type { AzureSession } from '../session.ts';
import { runJob } from '../wait.ts';
import { readGatewayResources, routingOf } from './inspect.ts';
import { mostRoutes, route } from './routes.ts';

export function openGateways(session: AzureSession): Gateways {
  return {
    mostRanges: mostRoutes,
    route: (cluster, machineId, ranges, watch) =>
      runJob(session, watch, `set the routes of ${cluster.name}`, (job) => route(job, cluster, machineId, ranges)),
    inspect: (cluster, machineId) =>
      session.attempt(
        `read the routes of ${cluster.name}`,
        readGatewayResources(session, cluster, machineId).then(routingOf),
      ),
  };
}
