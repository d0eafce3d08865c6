import { toFault } from '../../base/errors.ts';
import { keysOnConsole } from '../../cloud/console-keys.ts';
import type { Provider, ProviderContext } from '../../cloud/contract.ts';
import { MachineCache } from '../../cloud/machine-cache.ts';
import { providerCalls } from '../../cloud/provider-calls.ts';
import type { Stacks } from '../../cloud/stacks.ts';
import type { Cloud } from '../../model/template.ts';
import { mayHaveVolumes } from '../../model/volume.ts';
import { changeMachines } from './change.ts';
import { consoleOutput, readConsole } from './console.ts';
import { identify, now } from './identity.ts';
import { launch } from './launch.ts';
import { label, listMachines } from './machines.ts';
import { findGuardDutyParts } from './network/guardduty.ts';
import { listNetworks, readRecoveryMetadata } from './network/listing.ts';
import { prepare } from './network/prepare.ts';
import { tearDown } from './network/tear-down.ts';
import { setWriterTags } from './network/writer-tags.ts';
import { resolveTemplate } from './resolve.ts';
import { openSession } from './session.ts';
import { traits } from './traits.ts';

const calls = {
  identify,
  now,
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  readRecoveryMetadata,
  prepare,
  setWriterTags,
  tearDown,
};

export function openAws(cloud: Cloud, context: ProviderContext, requestTimeoutMs = 60_000): Provider {
  const session = openSession(cloud, context, requestTimeoutMs);
  const cache = new MachineCache();
  const { attempt } = session;
  let stacks: Promise<Stacks> | undefined;
  return {
    traits,
    caller: () => session.caller,
    ...providerCalls(session, calls, { cache, prepared: 'network and key', metadataSource: 'stack' }),
    addedParts: (cluster) => attempt("look for GuardDuty's parts", findGuardDutyParts(session, cluster)),
    async preflight(demands) {
      const { preflight } = await import('./preflight/preflight.ts');
      return attempt('look ahead', preflight(session, demands));
    },
    launch: (cluster, batch) => launch(session, cluster, batch),
    power: (cluster, ids, action) => changeMachines(session, cache, { cluster, ids, action }),
    async remove(cluster, ids) {
      try {
        if (mayHaveVolumes(cluster)) {
          const { keepVolumesOf } = await import('./volumes/attachment.ts');
          await attempt('make sure that the volumes are kept', keepVolumesOf(session, cluster, ids));
        }
      } catch (error) {
        return ids.map(() => ({ status: 'rejected', fault: toFault(error) }));
      }
      return changeMachines(session, cache, { cluster, ids, action: 'remove' });
    },
    label: (cluster, machine) => attempt(`name ${machine.id}`, label(session, cluster, machine)),
    hostKeys: (_, id) => attempt(`read the console of ${id}`, readConsole(session, id).then(keysOnConsole)),
    consoleOutput: (cluster, id) => attempt(`read the console of ${id}`, consoleOutput(session, cluster, id)),
    editing: async () => (await import('./editing/capability.ts')).openEditing(session),
    sizing: async () => (await import('./sizing/capability.ts')).openSizing(session),
    zoning: async () => (await import('./capacity/zoning.ts')).openZoning(session),
    volumes: async () => (await import('./volumes/capability.ts')).openVolumes(session),
    filesystems: async () => (await import('./filesystems/capability.ts')).openFilesystems(session),
    gateways: async () => (await import('./gateways/capability.ts')).openGateways(session),
    imaging: async () => (await import('./imaging/capability.ts')).openImaging(session),
    pricing: async () => (await import('./pricing/capability.ts')).openPricing(session),
    adoption: async () => (await import('./adoption/capability.ts')).openAdoption(session),
    stacks: () => (stacks ??= import('./stacks/capability.ts').then(({ openStacks }) => openStacks(session, cloud))),
  };
}
