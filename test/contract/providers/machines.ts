import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { Machine, MachineState } from '../../../packages/core/src/model/inventory.ts';
import type { Template } from '../../../packages/core/src/model/template.ts';
import { aBatch, aCluster, aWatch, idsOf } from './fixtures.ts';
import type { Rig } from './suite.ts';

export type Account = Pick<Rig, 'cloud' | 'open' | 'leftovers'>;

/** Makes and unmakes clusters through a provider, waiting for each change. */
export function machinesIn(account: Account) {
  async function until(cluster: Cluster, id: string, wanted: MachineState): Promise<Machine> {
    const provider = await account.open();
    for (let polls = 1; ; polls++) {
      const machine = (await provider.machines(cluster)).find((each) => each.id === id);
      const state = machine?.state ?? 'gone';
      if (state === wanted) return machine!;
      assert.ok(polls < 600, `${id} is still ${state}, and not ${wanted}`);
      await setTimeout(Math.min(polls * 5, 100));
    }
  }
  async function remove(cluster: Cluster, id: string): Promise<void> {
    idsOf(await (await account.open()).remove(cluster, [id]));
    await until(cluster, id, 'gone');
  }
  return {
    until,
    remove,
    async prepare(template: Template, name?: string): Promise<Cluster> {
      const cluster = await aCluster(await account.open(), account.cloud, template, name);
      await (await account.open()).prepare(cluster, aWatch());
      return cluster;
    },
    async launch(cluster: Cluster, pool: string): Promise<string> {
      const [id] = idsOf(await (await account.open()).launch(cluster, aBatch(cluster, pool, [1])));
      await until(cluster, id, 'running');
      return id;
    },
    async power(cluster: Cluster, id: string, action: 'on' | 'off'): Promise<Machine> {
      idsOf(await (await account.open()).power(cluster, [id], action));
      return until(cluster, id, action === 'on' ? 'running' : 'stopped');
    },
    async destroy(cluster: Cluster, ...ids: string[]): Promise<void> {
      for (const id of ids) await remove(cluster, id);
      await (await account.open()).tearDown(cluster, aWatch());
    },
  };
}

/** Gives what the account holds beyond what it holds now. */
export async function watchLeftovers(account: Account): Promise<() => Promise<string[]>> {
  const before = await account.leftovers();
  return async () => (await account.leftovers()).filter((id) => !before.includes(id)).toSorted();
}
