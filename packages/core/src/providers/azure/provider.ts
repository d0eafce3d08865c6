import * as z from 'zod';
import type { Cloud } from '../../model/template.ts';
import { untilAborted } from '../abortable.ts';
import type { Provider, ProviderContext } from '../contract.ts';
import { Allocations } from './allocations.ts';
import { keyOf } from './ids.ts';
import { launch } from './launch.ts';
import { listNetworks, prepare, recall } from './network.ts';
import { resolveTemplate } from './resolve.ts';
import { Roll } from './roll.ts';
import { openSession, type Session } from './session.ts';
import { tearDown } from './tear-down.ts';
import { traits } from './traits.ts';

export function openAzure(cloud: Cloud, context: ProviderContext, requestTimeoutMs = 60_000): Provider {
  const session = openSession(cloud, context, requestTimeoutMs);
  const [roll, allocations] = [new Roll(session), new Allocations(session)];
  const { attempt } = session;
  return {
    traits,
    identify: () => attempt('check the credentials', identify(session)),
    resolve: (template) => attempt(`check ${template.name}`, resolveTemplate(session, template)),
    machines: (cluster) => attempt('list the nodes', roll.list(cluster)),
    remember: (cluster, machines) => roll.remember(cluster, machines),
    networks: (cluster) => attempt('list the networks', listNetworks(session, cluster)),
    recall: (clusterId) => attempt("read the cluster's deployment", recall(session, clusterId)),
    prepare: (cluster, watch) =>
      untilAborted(watch, attempt(`make the network of ${cluster.name}`, prepare(session, cluster, watch))),
    tearDown: (cluster, watch) =>
      untilAborted(watch, attempt(`delete the network of ${cluster.name}`, tearDown(session, cluster, watch))),
    launch: (cluster, batch) => launch(session, allocations, cluster, batch),
    power: (cluster, ids, action) => roll.change(cluster, ids, action),
    remove: (cluster, ids) => roll.change(cluster, ids, 'remove'),
    stacks: () => import('./stacks/capability.ts').then(({ openStacks }) => openStacks(session)),
  };
}

const subscriptionSchema = z.object({ subscriptionId: z.string() });

/** The one call that would need a fifth SDK. */
async function identify({ arm }: Session): Promise<string> {
  const { body } = await arm.pathUnchecked(`/subscriptions/${arm.subscriptionId}?api-version=2022-12-01`).get();
  const subscription = subscriptionSchema.safeParse(body).data;
  if (!subscription) throw new Error('the reply names no subscription');
  return keyOf(subscription.subscriptionId);
}
