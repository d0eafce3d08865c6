import { randomUUID } from 'node:crypto';
import { after, beforeEach } from 'node:test';
import type { Network, Pool, Settings } from '../../../packages/core/src/model/template.ts';
import { opennebula } from '../../../packages/core/src/providers/opennebula/definition.ts';
import type { NewVolume } from '../../../packages/core/src/cloud/volumes.ts';
import { aBatch, aCluster, aTemplate, aWatch, hastyClock } from '../../contract/providers/fixtures.ts';
import { startOpenNebula } from './server.ts';

export const joining = (...ids: string[]): Network => ({ kind: 'existing', ids, sshFrom: [] });

export function aVolume(): NewVolume {
  const labels = { key: randomUUID(), name: 'data', scratch: false, description: '', tags: {} };
  return { ...labels, sizeGb: 10, type: null, zone: null, fromBackup: null };
}

/** A stand-in for a whole file, emptied before each test. */
export async function stageOpenNebula() {
  const one = await startOpenNebula();
  after(() => one.stop());
  beforeEach(() => one.reset());
  Object.assign(process.env, one.env);
  const cloudWith = (settings: Settings) => ({
    name: 'test',
    provider: 'opennebula',
    settings: { ...one.settings, scheduling_timeout: 10_000, ...settings },
  });
  const open = (settings: Settings = {}) => opennebula.open(cloudWith(settings), { home: '', clock: hastyClock });

  async function prepared(pool: Pool, network = joining('campus'), settings: Settings = {}) {
    const provider = await open(settings);
    const cluster = await aCluster(provider, cloudWith(settings), aTemplate([pool], network));
    await provider.prepare(cluster, aWatch());
    async function launch(...numbers: number[]) {
      const outcomes = await provider.launch(cluster, aBatch(cluster, pool.name, numbers));
      one.settle();
      return outcomes;
    }
    return { provider, cluster, launch };
  }
  return { one, open, prepared };
}
