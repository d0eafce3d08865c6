import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cachedView } from '../../../packages/core/src/engine/watch/view-cache.ts';
import { viewCluster } from '../../../packages/core/src/model/view.ts';
import { openLab } from '../../support/instant-lab.ts';

test('a cluster keeps its view while its listing is the same, and no change in the cloud is missed', async (t) => {
  const lab = openLab(t, 'pools: {compute: {count: 2, size: small}}');
  await lab.run('up lab');
  const cluster = lab.record();
  const listed = await lab.session.clouds.inventory(cluster);
  const first = cachedView(cluster, listed, null);
  assert.equal(cachedView(cluster, structuredClone(listed), null), first);

  const [one, other] = listed.machines;
  const volume: any = { name: 'data', machineId: one.id };
  for (const change of [
    { machines: [{ ...one, state: 'stopped' as const }, other] },
    { machines: [{ ...one, stillBilled: true }, other] },
    { machines: [one] },
    { networks: [] },
    { volumes: [volume] },
  ]) {
    for (const inventory of [{ ...listed, ...change }, listed])
      assert.deepEqual(cachedView(cluster, inventory, null), viewCluster(cluster, inventory, null));
  }
});
