import assert from 'node:assert/strict';
import { after, afterEach, beforeEach } from 'node:test';
import { VirtualClock } from '../../../packages/core/src/base/virtual-clock.ts';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { Network, Pool } from '../../../packages/core/src/model/template.ts';
import { openAzure } from '../../../packages/core/src/providers/azure/provider.ts';
import type { ProviderContext } from '../../../packages/core/src/cloud/contract.ts';
import { aBatch, aCluster, aTemplate, aWatch, idsOf } from '../../contract/providers/fixtures.ts';
import { startAzure } from './server.ts';
import { departures } from './specs/departures.ts';

/** A test Azure for a whole file, emptied before each test. Every call is held to the specs. */
export async function stageAzure() {
  const azure = await startAzure();
  after(() => azure.stop());
  beforeEach(() => azure.reset());
  afterEach(() => assert.deepEqual(departures(azure.calls), []));
  Object.assign(process.env, azure.env);
  const cloud = { name: 'test', provider: 'azure', settings: azure.settings };
  const clock = new VirtualClock(Date.now());

  const open = (settings = {}, context: Partial<ProviderContext> = {}, timeoutMs?: number) =>
    openAzure({ ...cloud, settings: { ...cloud.settings, ...settings } }, { home: '', clock, ...context }, timeoutMs);
  const planned = (pools?: Pool[], network?: Network) => aCluster(open(), cloud, aTemplate(pools, network));
  async function prepared(pools?: Pool[], network?: Network) {
    const cluster = await planned(pools, network);
    await open().prepare(cluster, aWatch());
    return cluster;
  }
  const launched = async (cluster: Cluster, pool: string, numbers = [1]) =>
    idsOf(await open().launch(cluster, aBatch(cluster, pool, numbers)));
  const groupOf = ({ name, id }: Cluster) =>
    `/subscriptions/${azure.subscription}/resourceGroups/muster-${name}-${id.slice(0, 8)}`;

  async function removed(cluster: Cluster) {
    const provider = open();
    const ids = (await provider.machines(cluster)).map(({ id }) => id);
    idsOf(await provider.remove(cluster, ids));
    while ((await provider.machines(cluster)).length > 0);
  }
  const account = { cloud, open: async () => open(), leftovers: azure.leftovers };
  return { azure, account, clock, open, planned, prepared, launched, removed, groupOf };
}
