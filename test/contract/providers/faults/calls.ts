import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

/** Calls that go wrong on their way to the cloud or back. */
export function faultyCalls(rig: FaultRig): void {
  test('a reply that is lost after its call took effect doubles nothing', async (t) => {
    const { owner, strike, resume, holds, holdsNothing } = await aScene(t, rig);
    strike('lost', 'prepare', { times: 1 });
    await resume(await owner.fail('up lab'));
    await holds(2);

    strike('lost', 'launch');
    await owner.succeed('scale lab compute=4');
    await holds(4);
    strike('lost', 'power');
    await owner.succeed('power off lab');
    await holds(4, 'stopped');

    strike('lost', 'remove');
    strike('lost', 'tearDown', { times: 1 });
    const destroy = await owner.attempt('destroy lab');
    // Some providers look for themselves whether the network is going.
    if (destroy.state !== 'succeeded') await resume(destroy);
    await holdsNothing();
  });

  test('throttling is waited out, and reported meanwhile', async (t) => {
    const { owner, strike, holds, holdsNothing } = await aScene(t, rig);
    strike('throttled', 'launch', { times: 1 });
    assert.match((await owner.succeed('up lab')).warnings.join(), /Not yet successful/);
    await holds(2);
    strike('throttled', 'remove', { times: 1 });
    assert.match((await owner.succeed('destroy lab')).warnings.join(), /Not yet successful/);
    await holdsNothing();
  });

  test('a 5xx that passes is retried, and one that lasts fails the operation', async (t) => {
    const { owner, strike, resume, holds, holdsNothing } = await aScene(t, rig);
    strike('broken', 'launch', { times: 1 });
    await owner.succeed('up lab');
    await holds(2);

    strike('broken', 'remove');
    const destroy = await owner.fail('destroy lab');
    assert.match(destroy.message!, /2 of 2 compute nodes were not removed/);
    await holds(2);
    await resume(destroy);
    await holdsNothing();
  });

  test('a call that hangs is given up at the time limit, and what it made is found', async (t) => {
    const { owner, resume, holds, destroy } = await aScene(t, rig);
    owner.calls.after('launch', () => new Promise(() => owner.timeOut()));
    const up = await owner.fail('up lab');
    assert.match(up.message!, /timed out/);
    await resume(up);
    await holds(2);
    await destroy();
  });

  test('credentials that expire halfway stop the operation, and new ones carry it on', async (t) => {
    const { owner, strike, resume, holds, holdsNothing } = await aScene(t, rig);
    const expire = () => {
      for (const call of ['machines', 'launch', 'remove', 'tearDown'] as const) strike('expired', call);
    };
    owner.calls.after('launch', expire);
    const up = await owner.fail('up lab');
    assert.match(up.message!, /expired/);
    await resume(up);
    await holds(2);

    owner.calls.after('remove', expire);
    const destroy = await owner.fail('destroy lab');
    assert.match(destroy.message!, /expired/);
    await resume(destroy);
    await holdsNothing();
  });
}
