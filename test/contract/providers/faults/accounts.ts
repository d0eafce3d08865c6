import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failing } from './interference.ts';
import type { Owner } from './owner.ts';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

/** From now on every call goes to an empty account, which has no such machines and nothing to delete. */
function switchAccount({ calls }: Owner): void {
  calls.on('identify', () => 'another-account');
  calls.on('machines', () => []);
  calls.on('networks', () => []);
  calls.on('remove', (_, [, ids]) => ids.map((id: string) => ({ status: 'accepted', id })));
  calls.on('tearDown', () => undefined);
  calls.on('*', failing('internal', 'This call would have changed the wrong account.'));
}

/** Whose account it is, and who else is in it. */
export function accounts(rig: FaultRig): void {
  const byName = /lab lives in account \S+, but the credentials .* belong to another-account/;

  test('credentials of another account are refused by name, before an operation and during one', async (t) => {
    const { owner, heal, resume, holds, holdsNothing } = await aScene(t, rig);
    await owner.succeed('up lab compute=3');
    const switchJustBefore = (method: string) => {
      const changeOutside = (_: unknown, [, ids]: any[]) => {
        switchAccount(owner);
        return ids.map((id: string) => ({ status: 'accepted', id }));
      };
      owner.calls.on(method, changeOutside, { times: 1 });
    };

    switchAccount(owner);
    for (const line of ['up lab', 'scale lab compute=1', 'power off lab', 'destroy lab'])
      await assert.rejects(owner.attempt(line), { kind: 'auth', message: byName });

    await heal();
    switchJustBefore('remove');
    const scale = await owner.fail('scale lab compute=2');
    assert.match(scale.message!, byName);
    await assert.rejects(owner.attempt(`resume ${scale.id}`), { kind: 'auth', message: byName });
    await holds(3);
    await resume(scale);
    await holds(2);

    switchJustBefore('remove');
    const destroy = await owner.fail('destroy lab');
    assert.match(destroy.message!, byName);
    await holds(2);
    await resume(destroy);
    await holdsNothing();
  });

  test("two stores with one cluster name never touch each other's nodes", async (t) => {
    const ada = await aScene(t, rig);
    await ada.owner.succeed('up lab');

    // Ada's nodes are bystanders here, so each of these checks is also of hers.
    const ben = await aScene(t, rig);
    await ben.owner.succeed('up lab compute=3');
    await ben.holds(3);
    await ben.owner.succeed('scale lab compute=1');
    await ben.owner.succeed('power off lab');
    await ben.holds(1, 'stopped');
    await ben.destroy();

    await ada.holds(2);
    await ada.destroy();
  });
}
