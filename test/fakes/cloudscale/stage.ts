import { after, beforeEach } from 'node:test';
import type { Network, Pool } from '../../../packages/core/src/model/template.ts';
import { cloudscale as definition } from '../../../packages/core/src/providers/cloudscale/definition.ts';
import { aBatch, aCluster, aTemplate, aWatch, hastyClock, idsOf } from '../../contract/providers/fixtures.ts';
import { startCloudscale } from './server.ts';

/** A stand-in for a whole file, emptied before each test, and a provider for it. */
export async function stageCloudscale() {
  const api = await startCloudscale();
  after(api.stop);
  beforeEach(() => {
    api.reset();
    Object.assign(process.env, api.env, { MUSTER_NODE_PASSWORD: '' });
  });
  const provider = await definition.open(api.cloud, { home: '', clock: hastyClock });
  const planned = (pools: Pool[], network?: Network) => aCluster(provider, api.cloud, aTemplate(pools, network));

  /** A cluster with one node in its first pool. */
  async function started(pools: Pool[], network?: Network) {
    const cluster = await planned(pools, network);
    await provider.prepare(cluster, aWatch());
    const [id] = idsOf(await provider.launch(cluster, aBatch(cluster, pools[0].name, [1])));
    return { cluster, id, server: api.project().servers.get(id) };
  }
  return { api, provider, planned, started };
}
