import type { Provider, ProviderContext } from '../../cloud/contract.ts';
import { MachineCache } from '../../cloud/machine-cache.ts';
import { providerCalls } from '../../cloud/provider-calls.ts';
import type { Cloud } from '../../model/template.ts';
import { changeNodes } from './change.ts';
import { identify } from './identity.ts';
import { launch } from './launch.ts';
import { listMachines } from './machines.ts';
import { listNetworks, readRecoveryMetadata } from './network/listing.ts';
import { prepare, setWriterTags } from './network/prepare.ts';
import { tearDown } from './network/tear-down.ts';
import { resolveTemplate } from './resolve.ts';
import { OpenNebulaSession } from './session.ts';
import { traits } from './traits.ts';

const calls = {
  identify,
  now: (session: OpenNebulaSession): Promise<number> => session.now(),
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  readRecoveryMetadata,
  prepare,
  setWriterTags,
  tearDown,
};

export function openNebula(cloud: Cloud, context: ProviderContext): Provider {
  const session = new OpenNebulaSession(cloud, context);
  return {
    traits,
    caller: () => session.userName,
    ...providerCalls(session, calls, {
      cache: new MachineCache(),
      prepared: 'network',
      metadataSource: 'security group',
    }),
    launch: (cluster, batch) => launch(session, cluster, batch),
    power: (cluster, ids, action) => changeNodes(session, { cluster, ids, action }),
    remove: (cluster, ids) => changeNodes(session, { cluster, ids, action: 'remove' }),
    preflight: async (demands) => (await import('./preflight/preflight.ts')).preflight(session, demands),
    editing: async () => (await import('./editing/capability.ts')).openEditing(session),
    adoption: async () => (await import('./adoption/capability.ts')).openAdoption(session),
    sizing: async () => (await import('./sizing/capability.ts')).openSizing(session),
    volumes: async () => (await import('./volumes/capability.ts')).openVolumes(session),
  };
}
