import assert from 'node:assert/strict';
import { test } from 'node:test';
import { minuteMs } from '../../../../packages/core/src/base/clock.ts';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

/** Pools on a cloud whose zones and markets run full. The rig needs `scarcity`. */
export function scarcePool(rig: FaultRig): void {
  const { zones, offer } = rig.scarcity!;
  const [a, b, c] = zones;
  const offerOnly = async (spot: number[], onDemand: number[]) => {
    for (const [index, zone] of zones.entries()) {
      await offer(zone, 'spot', spot[index]);
      await offer(zone, 'on-demand', onDemand[index]);
    }
  };

  async function aPool(t: Parameters<typeof aScene>[0], keys: object) {
    const scene = await aScene(t, rig);
    scene.owner.edit = (lab) => Object.assign(lab.pools.compute, { public_ip: false, ...keys });
    /** How many running machines the cloud lists in each market and zone. */
    const places = async () => {
      const { clouds, store } = scene.owner.session();
      const { machines } = await clouds.inventory((await store.clusters.get('lab'))!);
      const counts: Record<string, number> = {};
      for (const { market, zone } of machines.filter(({ state }) => state === 'running'))
        counts[`${market} ${zone}`] = (counts[`${market} ${zone}`] ?? 0) + 1;
      return counts;
    };
    return { ...scene, places };
  }

  test('a pool of 40 is filled from three zones and two markets while capacity comes and goes', async (t) => {
    const { owner, machines, places, destroy } = await aPool(t, { count: 40, zones, spot: 'prefer' });
    await offerOnly([12, 10, 0], [0, 0, 5]);
    const up = await owner.fail('up lab');
    assert.match(up.message!, /13 of 40 compute nodes did not start/);
    const [type] = rig.types;
    const said = up.message!.replace(/zone (?=\d)/g, '');
    assert.ok(said.includes(`Tried: spot ${type} in ${zones.join(', ')}; on-demand ${type} in`), said);
    assert.ok(said.includes(`27 nodes: 12 spot ${type} in ${a}, 10 in ${b}, 5 on-demand in ${c}.`), said);

    // The cloud takes three spot machines back, and has room elsewhere.
    for (const { id } of (await machines()).slice(0, 3)) await rig.deleteMachine(id);
    await rig.clock.sleep(10 * minuteMs);
    await offerOnly([0, 0, 9], [0, 4, 20]);
    const resumed = await owner.succeed(`resume ${up.id}`);
    assert.match(resumed.message!, /compute: 40 nodes: /);
    assert.deepEqual(await places(), {
      [`spot ${a}`]: 9,
      [`spot ${b}`]: 10,
      [`spot ${c}`]: 9,
      [`on-demand ${b}`]: 4,
      [`on-demand ${c}`]: 8,
    });
    assert.equal(new Set((await machines()).map(({ node }) => node)).size, 40);
    assert.equal((await machines()).length, 40);
    await destroy();
  });

  test('a pool with `fabric` passes over a full zone, and is never split', async (t) => {
    if (!rig.scarcity!.hasFabric) return t.skip();
    const { owner, places, destroy } = await aPool(t, { count: 3, zones, fabric: true });
    await offerOnly([0, 0, 0], [0, 2, 9]);
    assert.match((await owner.fail('up lab')).message!, /`fabric` stays in one zone/);
    assert.deepEqual(await places(), { [`on-demand ${b}`]: 2 });
    await destroy();
  });
}
