import type { Provider, ProviderContext } from '../../cloud/contract.ts';
import { providerCalls } from '../../cloud/provider-calls.ts';
import type { Cloud } from '../../model/template.ts';
import { changeNodes } from './change.ts';
import { consoleOutput, hostKeys } from './console.ts';
import { launch } from './launch.ts';
import { listMachines } from './machines.ts';
import { listNetworks } from './network/listing.ts';
import { prepare } from './network/prepare.ts';
import { readRecoveryMetadata, setWriterTags } from './network/state.ts';
import { tearDown } from './network/tear-down.ts';
import { preflight } from './preflight/preflight.ts';
import { resolveTemplate } from './resolve.ts';
import { OpenStackSession } from './session.ts';
import { traits } from './traits.ts';
import { openZoning } from './zoning.ts';

const calls = {
  identify: (session: OpenStackSession): Promise<string> => session.account(),
  now: (session: OpenStackSession): Promise<number> => session.now(),
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  readRecoveryMetadata,
  prepare,
  setWriterTags,
  tearDown,
};

export async function openOpenStack(cloud: Cloud, context: ProviderContext): Promise<Provider> {
  const session = await OpenStackSession.open(cloud, context);
  return {
    traits,
    caller: () => session.caller(),
    ...providerCalls(session, calls, { prepared: 'network', metadataSource: 'security group' }),
    preflight: (demands) => preflight(session, demands),
    launch: (cluster, batch) => launch(session, cluster, batch),
    power: (cluster, ids, action) => changeNodes(session, { cluster, ids, action }),
    remove: (cluster, ids) => changeNodes(session, { cluster, ids, action: 'remove' }),
    hostKeys: (_, id) => session.attempt('read the console log', hostKeys(session, id)),
    consoleOutput: (cluster, id) => session.attempt('read the console log', consoleOutput(session, cluster, id)),
    editing: async () => (await import('./editing/capability.ts')).openEditing(session),
    adoption: async () => (await import('./adoption/capability.ts')).openAdoption(session),
    gateways: async () => (await import('./gateways/capability.ts')).openGateways(session),
    imaging: async () => (await import('./imaging/capability.ts')).openImaging(session),
    zoning: async () => openZoning(session),
    sizing: async () => (await import('./sizing/capability.ts')).openSizing(session),
    volumes: async () => (await import('./volumes/capability.ts')).openVolumes(session),
  };
}
