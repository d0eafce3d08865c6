import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Machine } from '../../../../packages/core/src/model/inventory.ts';
import { lagMs } from './interference.ts';
import type { Owner } from './owner.ts';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

/** Listings that do not tell the whole truth. */
export function faultyListings(rig: FaultRig): void {
  /** The machines of the next launch stay out of listings for nearly as long as a cloud may lag. */
  function listLate(owner: Owner, afterLaunch: () => unknown = () => undefined): void {
    let isHidden = (_: Machine) => false;
    owner.calls.on('machines', async (list) => (await list()).filter((machine: Machine) => !isHidden(machine)));
    owner.calls.after('launch', (outcomes: { id: string }[]) => {
      const until = rig.clock.now() + lagMs * 0.9;
      isHidden = (machine) => rig.clock.now() < until && outcomes.some(({ id }) => id === machine.id);
      return afterLaunch();
    });
  }

  test('a new node that is not listed yet is neither launched again nor left behind', async (t) => {
    const { owner, holds, holdsNothing } = await aScene(t, rig);
    const neverAnswer = () => new Promise(() => owner.timeOut());
    listLate(owner);
    await owner.succeed('up lab');
    await holds(2);

    owner.calls.clear();
    listLate(owner, neverAnswer);
    await owner.succeed(`resume ${(await owner.fail('scale lab compute=3')).id}`);
    await holds(3);

    owner.calls.clear();
    listLate(owner, neverAnswer);
    await owner.fail('scale lab compute=4');
    await owner.succeed('destroy lab');
    await holdsNothing();
  });

  test('a listing that is empty at planning does not read as if every node were gone', async (t) => {
    const { owner, holds, holdsNothing } = await aScene(t, rig);
    await owner.succeed('up lab');
    const listNothing = (times: number) => owner.calls.on('machines', () => [], { times });
    listNothing(1);
    await assert.rejects(owner.attempt('scale lab compute=3'), { kind: 'stale' });
    await holds(2);

    // From here on, the check of the plan is deceived too, and so is the runner's first look.
    listNothing(3);
    await owner.succeed('scale lab compute=3');
    await holds(3);
    listNothing(3);
    await owner.succeed('scale lab compute=2');
    await holds(2);
    listNothing(3);
    await owner.succeed('power off lab');
    await holds(2, 'stopped');
    listNothing(3);
    await owner.succeed('destroy lab');
    await holdsNothing();
  });

  test('a listing that is empty in the runner doubles no node, and passes for no deletion', async (t) => {
    const { owner, heal, strike, holds, holdsNothing } = await aScene(t, rig);
    const listNothing = (skip = 0) => owner.calls.on('machines', () => [], { skip, times: 2 });
    await owner.succeed('up lab');

    // The operation is cut short with its launch settled, so only the listing tells `resume` of the third node.
    const expireOnceSettled = async (list: () => Promise<Machine[]>) => {
      const machines = await list();
      if (machines.length < 3) return machines;
      owner.calls.clear();
      strike('expired', 'machines');
      return machines.map((machine) => (machine.number === 3 ? { ...machine, state: 'pending' } : machine));
    };
    owner.calls.on('machines', expireOnceSettled);
    const grow = await owner.fail('scale lab compute=3');
    await heal();
    listNothing();
    await owner.succeed(`resume ${grow.id}`);
    await holds(3);

    // The cloud accepts the deletion, does nothing, and then lists nothing for a moment.
    await heal();
    const pretend = (_: unknown, [, ids]: any[]) => {
      listNothing();
      return ids.map((id: string) => ({ status: 'accepted', id }));
    };
    owner.calls.on('remove', pretend, { times: 1 });
    await owner.succeed(`resume ${(await owner.fail('scale lab compute=2')).id}`);
    await holds(2);

    await heal();
    listNothing(2);
    await owner.succeed('destroy lab');
    await holdsNothing();
  });

  test('a listing that fails on its second page is an error, and never half a listing', async (t) => {
    const { owner, strike, heal, holds, destroy } = await aScene(t, rig);
    const breakListing = rig.failSecondPage ?? (() => strike('broken', 'machines', { times: 1 }));
    owner.calls.after('launch', breakListing);
    await owner.succeed('up lab');
    await holds(2);

    await heal();
    breakListing();
    await assert.rejects(owner.attempt('scale lab compute=3'), { kind: 'unavailable' });
    await holds(2);
    await destroy();
  });
}
