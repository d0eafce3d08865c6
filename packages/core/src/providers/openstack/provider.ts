import type { Provider, ProviderContext } from '../../cloud/contract.ts';
import { explained } from '../../cloud/explained.ts';
import type { Cloud } from '../../model/template.ts';
import { changeNodes } from './change.ts';
import { hostKeys } from './host-keys.ts';
import { launch } from './launch.ts';
import { listMachines } from './machines.ts';
import { listNetworks, recall } from './network-state.ts';
import { prepare } from './network.ts';
import { resolveTemplate } from './resolve.ts';
import { Session } from './session.ts';
import { tearDown } from './tear-down.ts';
import { traits } from './traits.ts';

const calls = {
  identify: (session: Session): Promise<string> => session.account(),
  now: (session: Session): Promise<number> => session.now(),
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  recall,
  prepare,
  tearDown,
};

export function openOpenStack(cloud: Cloud, context: ProviderContext): Provider {
  const session = new Session(cloud, context);
  return {
    traits,
    ...explained(session, calls, { prepared: 'network', recalled: 'security group' }),
    launch: (cluster, batch) => launch(session, cluster, batch),
    power: (cluster, ids, action) => changeNodes(session, { cluster, ids, action }),
    remove: (cluster, ids) => changeNodes(session, { cluster, ids, action: 'remove' }),
    hostKeys: (_, id) => session.attempt('read the console log', hostKeys(session, id)),
    editing: async () => (await import('./editing/editing.ts')).openEditing(session),
    claiming: async () => (await import('./claiming.ts')).openClaiming(session),
    gateways: async () => (await import('./gateways/gateways.ts')).openGateways(session),
    imaging: async () => (await import('./imaging/imaging.ts')).openImaging(session),
    volumes: async () => (await import('./volumes/volumes.ts')).openVolumes(session),
  };
}
