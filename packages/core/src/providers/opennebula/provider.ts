import type { Provider, ProviderContext } from '../../cloud/contract.ts';
import { explained } from '../../cloud/explained.ts';
import { Roll } from '../../cloud/roll.ts';
import type { Cloud } from '../../model/template.ts';
import { changeNodes } from './change.ts';
import { launch } from './launch.ts';
import { listMachines } from './machines.ts';
import { listNetworks, prepare, recall } from './network.ts';
import { resolveTemplate } from './resolve.ts';
import { Session } from './session.ts';
import { tearDown } from './tear-down.ts';
import { traits } from './traits.ts';
import { identify } from './user.ts';

const calls = {
  identify,
  now: (session: Session): Promise<number> => session.now(),
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  recall,
  prepare,
  tearDown,
};

export function openNebula(cloud: Cloud, context: ProviderContext): Provider {
  const session = new Session(cloud, context);
  return {
    traits,
    ...explained(session, calls, { roll: new Roll(), prepared: 'network', recalled: 'security group' }),
    launch: (cluster, batch) => launch(session, cluster, batch),
    power: (cluster, ids, action) => changeNodes(session, { cluster, ids, action }),
    remove: (cluster, ids) => changeNodes(session, { cluster, ids, action: 'remove' }),
    editing: async () => (await import('./editing/editing.ts')).openEditing(session),
    claiming: async () => (await import('./claiming.ts')).openClaiming(session),
    volumes: async () => (await import('./volumes/volumes.ts')).openVolumes(session),
  };
}
