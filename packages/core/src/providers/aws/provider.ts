import { GetCallerIdentityCommand } from '@aws-sdk/client-sts';
import type { Cloud } from '../../model/template.ts';
import type { Provider, ProviderContext } from '../contract.ts';
import { explained } from '../explained.ts';
import { Roll } from '../roll.ts';
import type { Stacks } from '../stacks.ts';
import { changeMachines } from './change.ts';
import { hostKeys } from './host-keys.ts';
import { launch } from './launch.ts';
import { label, listMachines } from './machines.ts';
import { listNetworks, recall } from './network-stack.ts';
import { prepare, tearDown } from './network.ts';
import { resolveTemplate } from './resolve.ts';
import { openSession, type Session } from './session.ts';
import { traits } from './traits.ts';

const calls = {
  identify,
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  recall,
  prepare,
  tearDown,
};

export function openAws(cloud: Cloud, context: ProviderContext, requestTimeoutMs = 60_000): Provider {
  const session = openSession(cloud, context, requestTimeoutMs);
  const roll = new Roll();
  const { attempt } = session;
  let stacks: Promise<Stacks> | undefined;
  return {
    traits,
    ...explained(session, calls, { roll, prepared: 'network and key', recalled: 'stack' }),
    launch: (cluster, batch) => launch(session, cluster, batch),
    power: (cluster, ids, action) => changeMachines(session, roll, { cluster, ids, action }),
    remove: (cluster, ids) => changeMachines(session, roll, { cluster, ids, action: 'remove' }),
    label: (cluster, machine) => attempt(`name ${machine.id}`, label(session, cluster, machine)),
    hostKeys: (_, id) => attempt(`read the console of ${id}`, hostKeys(session, id)),
    stacks: () => (stacks ??= import('./stacks/capability.ts').then(({ openStacks }) => openStacks(session))),
  };
}

async function identify({ sts }: Session): Promise<string> {
  const { Account } = await sts.send(new GetCallerIdentityCommand({}));
  if (!Account) throw new Error('the reply names no account');
  return Account;
}
