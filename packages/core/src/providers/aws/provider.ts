import { GetCallerIdentityCommand } from '@aws-sdk/client-sts';
import type { Cloud } from '../../model/template.ts';
import { untilAborted } from '../abortable.ts';
import type { Provider, ProviderContext } from '../contract.ts';
import type { Stacks } from '../stacks.ts';
import { changeMachines } from './change.ts';
import { launch } from './launch.ts';
import { label } from './machines.ts';
import { listNetworks, recall } from './network-stack.ts';
import { prepare, tearDown } from './network.ts';
import { resolveTemplate } from './resolve.ts';
import { Roll } from './roll.ts';
import { openSession, type Session } from './session.ts';
import { traits } from './traits.ts';

export function openAws(cloud: Cloud, context: ProviderContext, requestTimeoutMs = 60_000): Provider {
  const session = openSession(cloud, context, requestTimeoutMs);
  const roll = new Roll(session);
  const { attempt } = session;
  let stacks: Promise<Stacks> | undefined;
  return {
    traits,
    identify: () => attempt('check the credentials', identify(session)),
    resolve: (template) => attempt(`check ${template.name}`, resolveTemplate(session, template)),
    machines: (cluster) => attempt('list the nodes', roll.list(cluster)),
    remember: (cluster, machines) => roll.remember(cluster, machines),
    networks: (cluster) => attempt('list the networks', listNetworks(session, cluster)),
    recall: (clusterId) => attempt("read the cluster's stack", recall(session, clusterId)),
    prepare: (cluster, watch) =>
      untilAborted(watch, attempt(`make the network and key of ${cluster.name}`, prepare(session, cluster, watch))),
    tearDown: (cluster, watch) =>
      untilAborted(watch, attempt(`delete the network and key of ${cluster.name}`, tearDown(session, cluster, watch))),
    launch: (cluster, batch) => launch(session, cluster, batch),
    power: (cluster, ids, action) => changeMachines(session, roll, { cluster, ids, action }),
    remove: (cluster, ids) => changeMachines(session, roll, { cluster, ids, action: 'remove' }),
    label: (cluster, machine) => attempt(`name ${machine.id}`, label(session, cluster, machine)),
    stacks: () => (stacks ??= import('./stacks/capability.ts').then(({ openStacks }) => openStacks(session))),
  };
}

async function identify({ sts }: Session): Promise<string> {
  const { Account } = await sts.send(new GetCallerIdentityCommand({}));
  if (!Account) throw new Error('the reply names no account');
  return Account;
}
