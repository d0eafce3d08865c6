import assert from 'node:assert/strict';
import { after, test, type TestContext } from 'node:test';
import { minuteMs } from '../../../../packages/core/src/base/clock.ts';
import { killPointFor } from './kill.ts';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

/**
 * What a pool makes on its way to another zone: a subnet where the cloud needs one, and what `fabric` places it in.
 * The rig needs `scarcity`. A runner is killed at the points that match `fatalPoints`.
 */
export async function placementFaults(rig: FaultRig, fatalPoints = /sending|record/): Promise<void> {
  const { zones, offer, hasFabric } = rig.scarcity!;
  const runUntilKilled = await killPointFor({ after }, { ...rig, fatalPoints });

  async function aPoolThatMoves(t: TestContext) {
    const scene = await aScene(t, rig);
    scene.owner.edit = (lab) => Object.assign(lab.pools.compute, { zones, ...(hasFabric && { fabric: true }) });
    async function leaveOnly(open: string): Promise<void> {
      await scene.heal();
      // So that what was full is forgotten, and each round takes the same way.
      await rig.clock.sleep(20 * minuteMs);
      for (const zone of zones.filter((other) => other !== open)) await offer(zone, 'on-demand', 0);
    }
    async function holdsIn(expected: string): Promise<void> {
      await scene.holds(2);
      const { clouds, store } = scene.owner.session();
      const { machines } = await clouds.inventory((await store.clusters.get('lab'))!);
      const used = new Set(machines.flatMap(({ state, zone }) => (state === 'running' ? zone : [])));
      assert.deepEqual([...used], [expected]);
    }
    return { ...scene, leaveOnly, holdsIn };
  }

  test('a runner that is killed on the way to another zone is resumed into a third, and destroy leaves nothing', async (t) => {
    const { owner, leaveOnly, holdsIn, machines, destroy } = await aPoolThatMoves(t);
    const points: string[] = [];
    for (let fatal = 1; points.length === fatal - 1; fatal++) {
      await leaveOnly(zones[1]);
      const { operation, point } = await runUntilKilled(owner, 'up lab', fatal);
      if (point) points.push(point);
      try {
        const hasMachines = (await machines()).length > 0;
        if (!hasMachines) await leaveOnly(zones[2]);
        if (point) await owner.succeed(`resume ${operation.id}`);
        await holdsIn(zones[hasMachines ? 1 : 2]);
        await destroy();
      } catch (cause) {
        throw new Error(`up went wrong when killed at point ${fatal}, ${point || 'past its last'}`, { cause });
      }
    }
    assert.ok(points.some((point) => point.startsWith('after sending')));
    t.diagnostic(points.join('; '));
  });

  test('a destroy after a killed move, itself killed, leaves nothing', async (t) => {
    const { owner, leaveOnly, heal, holdsNothing } = await aPoolThatMoves(t);
    for (let fatal = 1, isKilled = true; isKilled; fatal++) {
      await leaveOnly(zones[1]);
      await runUntilKilled(owner, 'up lab', fatal + 1);
      await heal();
      const { operation, point } = await runUntilKilled(owner, 'destroy lab', fatal);
      isKilled = point !== '';
      if (isKilled) await owner.succeed(`resume ${operation.id}`);
      await holdsNothing();
    }
  });

  test('lost replies on the way to another zone make nothing twice', async (t) => {
    const { owner, leaveOnly, strike, holdsIn, destroy } = await aPoolThatMoves(t);
    await owner.succeed('up lab compute=0');
    await leaveOnly(zones[1]);
    strike('lost', 'prepare', { times: 1 });
    strike('lost', 'launch', { skip: 1, times: 1 });
    const scale = await owner.attempt('scale lab compute=2');
    if (scale.state !== 'succeeded') {
      await leaveOnly(zones[1]);
      await owner.succeed(`resume ${scale.id}`);
    }
    await holdsIn(zones[1]);
    await destroy();
  });
}
