import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failing } from './interference.ts';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

/** A cloud that has less than is asked for. */
export function shortages(rig: FaultRig): void {
  test('less capacity or quota than asked for is reported, and harms no earlier node', async (t) => {
    const { owner, machines, resume, holds, destroy } = await aScene(t, rig);
    await owner.succeed('up lab');
    const earlier = await machines();

    rig.capCapacity(1);
    const scale = await owner.fail('scale lab compute=5');
    assert.match(scale.message!, /2 of 3 compute nodes did not start/);
    await holds(3);

    owner.calls.on('launch', failing('quota', 'The quota is used up.'));
    assert.match((await owner.fail(`resume ${scale.id}`)).message!, /quota is used up/);
    await holds(3);

    await resume(scale);
    await holds(5);
    assert.deepEqual((await machines()).slice(0, 2), earlier);
    await destroy();
  });

  test('with two sizes, the second makes up for what the first lacks', async (t) => {
    const { owner, machines, holds, destroy } = await aScene(t, rig);
    owner.sizes = rig.types;
    rig.capCapacity(1);
    await owner.succeed('up lab');
    await holds(2);
    assert.deepEqual(
      (await machines()).map(({ type }) => type),
      rig.types,
    );
    await destroy();
  });
}
