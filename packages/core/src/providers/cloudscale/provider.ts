import type { Provider, ProviderContext } from '../../cloud/contract.ts';
import { providerCalls } from '../../cloud/provider-calls.ts';
import type { Cloud } from '../../model/template.ts';
import { changeNodes } from './change.ts';
import { fingerprintOf, readCredentials } from './credentials.ts';
import { launch } from './launch.ts';
import { hostKeys, listMachines } from './machines.ts';
import { listNetworks, readRecoveryMetadata } from './network/listing.ts';
import { prepare } from './network/prepare.ts';
import { tearDown } from './network/tear-down.ts';
import { setWriterTags } from './network/writer-tags.ts';
import { preflight } from './preflight.ts';
import { regionSchema } from './replies.ts';
import { resolveTemplate } from './resolve.ts';
import { openSession, type CloudscaleSession } from './session.ts';
import { traits } from './traits.ts';

const calls = {
  identify,
  now: (session: CloudscaleSession): Promise<number> => session.now(),
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  readRecoveryMetadata,
  prepare,
  setWriterTags,
  tearDown,
};

export function openCloudscale(cloud: Cloud, context: ProviderContext): Provider {
  const session = openSession(cloud, context);
  return {
    traits,
    ...providerCalls(session, calls, { prepared: 'network', metadataSource: 'tags' }),
    launch: (cluster, batch) => launch(session, cluster, batch),
    power: (cluster, ids, action) => changeNodes(session, cluster, ids, action),
    remove: (cluster, ids) => changeNodes(session, cluster, ids, 'remove'),
    preflight: (demands) => preflight(session, demands),
    editing: async () => (await import('./editing/capability.ts')).openEditing(session),
    sizing: async () => (await import('./sizing/capability.ts')).openSizing(session),
    volumes: async () => (await import('./volumes/capability.ts')).openVolumes(session),
    hostKeys: (cluster, id) => session.attempt(`read the host keys of ${id}`, hostKeys(session, cluster, id)),
  };
}

/** No call names a token's project, so this names the token, once a cheap call has proved it. */
async function identify(session: CloudscaleSession): Promise<string> {
  await session.list('regions', regionSchema);
  return fingerprintOf(readCredentials());
}
