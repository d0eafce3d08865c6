import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { killEverywhere } from './crashes.ts';
import { failing } from './interference.ts';
import { howKilled, killPointFor } from './kill.ts';
import type { FaultRig } from './rig.ts';
import { aStackScene } from './stack-scene.ts';

/** The faults that can strike a user's stack. */
export function stackFaults(rig: FaultRig): void {
  const stacks = rig.stacks!;
  const [small, large] = stacks.sizes;

  test("a lost reply doubles none of a stack's resources", async (t) => {
    const { owner, strike, heal, resume, deploy, resize, holds, holdsNoFarm, destroy } = await aStackScene(t, rig);
    for (const [call, line, reached] of [
      ['prepare', deploy, () => holds(small)],
      ['prepare', resize(large), () => holds(large)],
      ['power', 'power off farm', () => holds(large, 'stopped')],
      ['tearDown', 'stack destroy farm', holdsNoFarm],
    ] as const) {
      strike('lost', call);
      const operation = await owner.attempt(line);
      // A provider may look for itself whether the call took effect.
      await (operation.state === 'succeeded' ? heal() : resume(operation));
      await reached();
    }
    await destroy('net');
  });

  for (const [interruption, name] of [
    ['throttled', 'throttling'],
    ['broken', 'a 5xx'],
  ] as const) {
    test(`${name} that lasts fails a stack's operation, and resume carries it on`, async (t) => {
      const { owner, strike, resume, deploy, resize, holds, holdsNoFarm, destroy, machines } = await aStackScene(
        t,
        rig,
      );
      for (const [call, line, reached] of [
        ['prepare', deploy, () => holds(small)],
        ['prepare', resize(large), () => holds(large)],
        ['tearDown', 'stack destroy farm', holdsNoFarm],
      ] as const) {
        const before = await machines();
        strike(interruption, call);
        const operation = await owner.fail(line);
        assert.deepEqual(await machines(), before);
        await resume(operation);
        await reached();
      }
      await destroy('net');
    });
  }

  test("a stack's call that hangs is given up at the time limit, and what it did is found", async (t) => {
    const { owner, resume, deploy, holds, holdsNoFarm, destroy } = await aStackScene(t, rig);
    for (const [method, line, reached] of [
      ['stacks.deploy', deploy, holds],
      ['stacks.destroy', 'stack destroy farm', holdsNoFarm],
    ] as const) {
      owner.calls.after(method, () => new Promise(() => owner.timeOut()));
      const operation = await owner.fail(line);
      assert.match(operation.message!, /timed out/);
      await resume(operation);
      await reached();
    }
    await destroy('net');
  });

  test("credentials that expire during a stack's deployment stop it, and new ones carry it on", async (t) => {
    const { owner, strike, resume, deploy, holds, destroy } = await aStackScene(t, rig);
    owner.calls.on('stacks.deploy', (proceed, [stack, request, watch]) =>
      proceed(stack, request, { ...watch, report: () => strike('expired', 'stackStatus') }),
    );
    const operation = await owner.fail(deploy);
    assert.match(operation.message!, /expired/);
    await resume(operation);
    await holds();
    await destroy('farm', 'net');
  });

  test("a stack's resource that fails is reported, and resume or destroy carries on", async (t) => {
    const { owner, resume, deploy, resize, holds, holdsNoFarm, destroy } = await aStackScene(t, rig);
    async function fail(line: string) {
      stacks.failNext('The moon is full');
      const operation = await owner.fail(line);
      assert.match(operation.message!, /The moon is full/);
      return operation;
    }
    await fail(deploy);
    await owner.succeed('stack destroy farm');
    await holdsNoFarm();
    await resume(await fail(deploy));
    await holds(small);
    await resume(await fail(resize(large)));
    await holds(large);
    await destroy('farm', 'net');
  });

  test("a user's stack that was deleted from outside is deployed again, or destroyed without it", async (t) => {
    const { owner, deploy, machines, holds, destroy } = await aStackScene(t, rig);
    await owner.succeed(deploy);
    await stacks.delete('farm');
    assert.deepEqual(await machines(), []);
    await owner.succeed('stack redeploy farm');
    await holds();
    await stacks.delete('farm');
    await destroy('farm', 'net');
  });

  test("credentials of another account change no stack, and do not drop a stack's record", async (t) => {
    const { owner, heal, resume, deploy, resize, holds, holdsNoFarm, destroy } = await aStackScene(t, rig);
    const byName = /farm lives in account \S+, but the credentials .* belong to another-account/;
    function switchAccount(): void {
      owner.calls.on('identify', () => 'another-account');
      owner.calls.on('stacks.list', () => []);
      owner.calls.on('stacks.machines', () => []);
      owner.calls.on('stacks.destroy', () => undefined);
      owner.calls.on('*', failing('internal', 'This call would have changed the wrong account.'));
    }
    await owner.succeed(deploy);

    switchAccount();
    for (const line of [resize(large), 'power off farm', 'stack destroy farm'])
      await assert.rejects(owner.attempt(line), { kind: 'auth', message: /lives in account .* another-account/ });

    await heal();
    const operation = await owner.attempt('stack destroy farm', (launch) => {
      switchAccount();
      return owner.session().launchRunner(launch);
    });
    assert.equal(operation.state, 'failed');
    assert.match(operation.message!, byName);
    await holds();
    await resume(operation);
    await holdsNoFarm();
    await destroy('net');
  });
}

/** Kills a runner at every point of every command that changes a user's stack. */
export async function stackCrashSuite(rig: FaultRig): Promise<void> {
  const runUntilKilled = await killPointFor({ after }, rig);
  const [small, large] = rig.stacks!.sizes;

  describe(`a stack's runner on ${rig.cloud.provider} that is ${howKilled(rig)}`, () => {
    test('at any point of deploy, redeploy, power or destroy is resumed', async (t) => {
      const scene = await aStackScene(t, rig);
      const points = await killEverywhere(t, runUntilKilled, scene, [
        [scene.deploy, () => scene.holds(small)],
        [scene.resize(large), () => scene.holds(large)],
        ['power off farm', () => scene.holds(large, 'stopped')],
        ['stack destroy farm', scene.holdsNoFarm],
      ]);
      for (const [index, call] of ['deploy', 'deploy', 'power', 'destroy'].entries())
        assert.ok(points[index].includes(`after calling stacks.${call}`), points[index].join());
      await scene.destroy('net');
    });

    test('at any point of deploy leaves nothing after destroy, with no resume', async (t) => {
      const { owner, deploy, holdsNoFarm, destroy } = await aStackScene(t, rig);
      // The cloud goes on deploying, and a machine that appears between the plan and its start makes the plan stale.
      const destroyFarm = (replans = 10): Promise<unknown> =>
        owner
          .succeed('stack destroy farm')
          .catch((error) => (error.kind === 'stale' && replans > 0 ? destroyFarm(replans - 1) : Promise.reject(error)));
      const points: string[] = [];
      while (points.at(-1) !== '') {
        points.push((await runUntilKilled(owner, deploy, points.length + 1)).point);
        await destroyFarm();
        await holdsNoFarm();
      }
      assert.ok(points.includes('after calling stacks.deploy'));
      await destroy('net');
    });
  });
}
