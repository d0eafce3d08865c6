import { MusterError } from '../../../base/errors.ts';
import type { Gateways, Routing } from '../../../cloud/gateways.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { requireNode } from '../machines.ts';
import type { AwsSession } from '../session.ts';
import { type AwsJob, jobRunner, until } from '../wait.ts';
import { configureGateway, findRouter, reachableAt } from './router.ts';
import { readRoutes, routedRanges, sendRanges } from './routes.ts';

// A route table has held at least 50 routes by default, of which the local one and the default route are two.
const mostRanges = 48;

export function openGateways(session: AwsSession): Gateways {
  const run = jobRunner(session);
  return {
    mostRanges,
    route: (cluster, id, ranges, watch) =>
      run(`set the routes of ${cluster.name}`, watch, (job) =>
        route(job, cluster, id, [...new Set(ranges)].toSorted()),
      ),
    inspect: (cluster, id) => session.attempt(`read the routes of ${cluster.name}`, inspect(session, cluster, id)),
  };
}

async function inspect(session: AwsSession, cluster: Cluster, id: string): Promise<Routing> {
  const [router, routeState] = await Promise.all([findRouter(session, cluster, id), readRoutes(session, cluster)]);
  return {
    forwards: router.instance.SourceDestCheck === false,
    ranges: routedRanges(routeState, router.nic),
    address: reachableAt(router),
  };
}

async function route(job: AwsJob, cluster: Cluster, id: string, ranges: string[]): Promise<Routing> {
  if (ranges.length > mostRanges) {
    throw new MusterError(
      'quota',
      `${cluster.name} would route ${ranges.length} ranges, and the limit on AWS is ${mostRanges}. Merge some into wider ones.`,
    );
  }
  // EC2 gives no address to an instance that is still pending.
  await until(job, `${id} to start`, async () => (await requireNode(job, cluster, id)).State?.Name !== 'pending');
  const router = await findRouter(job, cluster, id);
  await sendRanges(job, cluster, router.nic, ranges);
  await configureGateway(job, cluster, router);
  return until(job, `the routes of ${cluster.name}`, async () => {
    const now = await inspect(job, cluster, id);
    return now.forwards && now.ranges.join() === ranges.join() && (!router.hub || now.address !== null) && now;
  });
}
