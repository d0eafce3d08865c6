import { randomUUID } from 'node:crypto';
import type { Provider } from '../../cloud/contract.ts';
import { providerCalls } from '../../cloud/provider-calls.ts';
import type { RecoveryMetadata } from '../../model/recovery-metadata.ts';
import type { Cloud } from '../../model/template.ts';
import { preflight } from './capacity.ts';
import { changeMachines } from './change.ts';
import { consoleOutput } from './console.ts';
import { LocalHost } from './host.ts';
import { launch } from './launch.ts';
import { hostKeys, listMachines } from './machines.ts';
import { listNetworks, prepare, setWriterTags, tearDown } from './network/lifecycle.ts';
import { resolveTemplate } from './resolve.ts';

const calls = {
  identify,
  now: async (): Promise<number> => Date.now(),
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  readRecoveryMetadata: async (host: LocalHost, clusterId: string): Promise<RecoveryMetadata | null> =>
    (await host.networks.get(clusterId))?.recovery ?? null,
  prepare,
  setWriterTags,
  tearDown,
};

/**
 * The account is a random id that the folder gets at its first use. So an empty folder, such as the mount point of a
 * missing disk, counts as another account, and not as one whose machines have all gone.
 */
async function identify(host: LocalHost): Promise<string> {
  const read = async (): Promise<string | undefined> => (await host.backend.get('id'))?.toString().trim();
  const make = async (): Promise<string> => {
    const id = (await read()) ?? randomUUID();
    await host.backend.put('id', `${id}\n`, 'durable');
    return id;
  };
  return (await read()) ?? host.locked(make);
}

export function openLocal(cloud: Cloud): Provider {
  const host = new LocalHost(cloud);
  return {
    traits: { batchSize: 100, pollMs: 250, lagMs: 1000, idempotentLaunch: true },
    ...providerCalls(host, calls, { prepared: 'network', metadataSource: 'network' }),
    launch: (cluster, batch) => launch(host, cluster, batch),
    power: (cluster, ids, action) => changeMachines(host, { cluster, ids, action }),
    remove: (cluster, ids) => changeMachines(host, { cluster, ids, action: 'remove' }),
    hostKeys: (cluster, id) => host.attempt(`read the host keys of ${id}`, hostKeys(host, cluster, id)),
    consoleOutput: (cluster, id) => host.attempt(`read the console of ${id}`, consoleOutput(host, cluster, id)),
    preflight: (demands) => host.attempt('check the memory and disk', preflight(host, demands)),
    editing: async () => (await import('./editing/capability.ts')).openEditing(host),
    sizing: async () => (await import('./sizing/capability.ts')).openSizing(host),
    volumes: async () => (await import('./volumes/capability.ts')).openVolumes(host),
    imaging: async () => (await import('./imaging/capability.ts')).openImaging(host),
  };
}
