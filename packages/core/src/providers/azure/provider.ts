import type { PathUncheckedResponse } from '@azure-rest/core-client';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { NetworkWatch, Provider, ProviderContext } from '../../cloud/contract.ts';
import { timeOfDateHeader } from '../../cloud/date-header.ts';
import { MachineCache } from '../../cloud/machine-cache.ts';
import { providerCalls } from '../../cloud/provider-calls.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Cloud } from '../../model/template.ts';
import { cleanUpAdoptedGroups } from './adoption/clean-up.ts';
import { Allocations } from './allocations.ts';
import { changeNodes } from './change.ts';
import { readConsole } from './console.ts';
import { requireNode } from './editing/nodes.ts';
import { keyOf } from './ids.ts';
import { launch } from './launch.ts';
import { listMachines } from './machines.ts';
import { listNetworks, readRecoveryMetadata } from './network/listing.ts';
import { prepare } from './network/prepare.ts';
import { tearDown } from './network/tear-down.ts';
import { setWriterTags } from './network/writer-tags.ts';
import { zoning } from './placement/zoning.ts';
import { resolveTemplate } from './resolve.ts';
import { openSession, type AzureSession } from './session.ts';
import { traits } from './traits.ts';
import { sweepVolumeGroups } from './volumes/groups.ts';

const calls = {
  identify,
  now,
  resolve: resolveTemplate,
  machines: listMachines,
  networks: listNetworks,
  readRecoveryMetadata,
  prepare,
  setWriterTags,
  async tearDown(session: AzureSession, cluster: Cluster, watch: NetworkWatch): Promise<void> {
    await tearDown(session, cluster, watch);
    await sweepVolumeGroups(session, cluster, watch);
    await cleanUpAdoptedGroups(session, cluster, watch);
  },
};

export function openAzure(cloud: Cloud, context: ProviderContext, requestTimeoutMs = 60_000): Provider {
  const session = openSession(cloud, context, requestTimeoutMs);
  const [cache, allocations] = [new MachineCache(), new Allocations(session)];
  const launching = { session, allocations, reservedTurn: pLimit(1) };
  return {
    traits,
    caller: session.caller,
    ...providerCalls(session, calls, { cache, prepared: 'network', metadataSource: 'deployment' }),
    launch: (cluster, batch) => launch(launching, cluster, batch),
    power: (cluster, ids, action) => changeNodes(session, cache, { cluster, ids, action }),
    remove: (cluster, ids) => changeNodes(session, cache, { cluster, ids, action: 'remove' }),
    consoleOutput: (cluster, id) =>
      session.attempt(
        'read the console',
        requireNode(session, cluster, id).then((vm) => readConsole(session, vm)),
      ),
    preflight: (demands) => import('./preflight/preflight.ts').then(({ preflight }) => preflight(session, demands)),
    editing: () => import('./editing/capability.ts').then(({ openEditing }) => openEditing(session)),
    sizing: () => import('./sizing/capability.ts').then(({ openSizing }) => openSizing(session)),
    volumes: () => import('./volumes/capability.ts').then(({ openVolumes }) => openVolumes(session)),
    filesystems: () => import('./filesystems/capability.ts').then(({ openFilesystems }) => openFilesystems(session)),
    stacks: () => import('./stacks/capability.ts').then(({ openStacks }) => openStacks(session, cloud)),
    gateways: () => import('./gateways/capability.ts').then(({ openGateways }) => openGateways(session)),
    imaging: () => import('./imaging/capability.ts').then(({ openImaging }) => openImaging(session)),
    zoning: async () => zoning,
    pricing: () => import('./pricing/capability.ts').then(({ openPricing }) => openPricing(session)),
    adoption: () => import('./adoption/capability.ts').then(({ openAdoption }) => openAdoption(session)),
  };
}

const subscriptionSchema = z.object({ subscriptionId: z.string() });

/** The one call that would need a fifth SDK. */
async function readSubscription({ arm }: AzureSession): Promise<PathUncheckedResponse> {
  return await arm.pathUnchecked(`/subscriptions/${arm.subscriptionId}?api-version=2022-12-01`).get();
}

async function now(session: AzureSession): Promise<number> {
  return timeOfDateHeader('Azure', (await readSubscription(session)).headers['date']);
}

async function identify(session: AzureSession): Promise<string> {
  const { body } = await readSubscription(session);
  const subscription = subscriptionSchema.safeParse(body).data;
  if (!subscription) throw new Error('the reply names no subscription');
  return keyOf(subscription.subscriptionId);
}
