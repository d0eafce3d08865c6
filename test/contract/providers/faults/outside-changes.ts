import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Machine } from '../../../../packages/core/src/model/inventory.ts';
import { onDisk } from '../../../support/on-disk.ts';
import { lagMs } from './interference.ts';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

/** Machines and networks that change, or fail to, behind Muster's back. */
export function outsideChanges(rig: FaultRig): void {
  test('a node that is deleted, reclaimed or stopped as it starts is reported, and resume mends it', async (t) => {
    const { owner, machines, resume, holds, destroy } = await aScene(t, rig);
    owner.calls.after('launch', ([, second]) => rig.deleteMachine(second.id));
    const up = await owner.fail('up lab');
    assert.match(up.message!, /1 of 2 compute nodes did not start \(compute002\)/);
    await holds(1);
    await resume(up);
    await holds(2);

    owner.calls.after('launch', ([third]) => rig.stopMachine(third.id));
    const scale = await owner.fail('scale lab compute=3');
    const stopped = (await machines())[2];
    assert.equal(stopped.state, 'stopped');
    await resume(scale);
    await holds(3);
    assert.equal((await machines())[2].id, stopped.id);
    await destroy();
  });

  test('a node that never starts is no success, and if it fails unwatched only a rebuild replaces it', async (t) => {
    const { owner, machines, heal, holds, destroy } = await aScene(t, rig);
    const limit = rig.clock.now() + lagMs * 2;
    owner.calls.on('machines', async (list) => {
      if (rig.clock.now() > limit) owner.timeOut();
      return (await list()).map((it: Machine) => (it.number === 2 ? { ...it, state: 'pending' } : it));
    });
    const up = await owner.fail('up lab');
    assert.match(up.message!, /timed out/);

    await heal();
    const [first, dud] = await machines();
    owner.calls.on('machines', async (list) =>
      (await list()).map((it: Machine) =>
        it.id === dud.id && it.state === 'running' ? { ...it, state: 'failed' } : it,
      ),
    );
    assert.match(
      (await owner.fail(`resume ${up.id}`)).message!,
      /is kept with its disk.*muster rebuild lab\/compute002/,
    );
    assert.deepEqual(await machines(), [first, dud]);
    await owner.succeed('rebuild lab/compute002');
    await holds(2);
    const [kept, replacement] = await machines();
    assert.deepEqual(kept, first);
    assert.notEqual(replacement.id, dud.id);
    await destroy();
  });

  test('one bad id in a batch holds up none of the others', async (t) => {
    const { owner, machines, holds, holdsNothing } = await aScene(t, rig);
    await owner.succeed('up lab compute=4');
    const deleteLastJustBefore = (method: string) => {
      const changeOutside = async (proceed: () => Promise<unknown>) => {
        await rig.deleteMachine((await machines()).at(-1)!.id);
        return proceed();
      };
      owner.calls.on(method, changeOutside, { times: 1 });
    };
    deleteLastJustBefore('power');
    assert.match((await owner.fail('power off lab')).message!, /1 of 4 nodes did not power off \(compute004\)/);
    await holds(3, 'stopped');
    deleteLastJustBefore('power');
    assert.match(
      (await owner.fail('power on lab/compute[001-003]')).message!,
      /1 of 3 nodes did not power on \(compute003\)/,
    );
    await holds(2);

    deleteLastJustBefore('remove');
    await owner.succeed('destroy lab');
    await holdsNothing();
  });

  test('a stack that is deleted from outside is made again, or done without by destroy', async (t) => {
    const { owner, machines, resume, holds, destroy } = await aScene(t, rig);
    owner.calls.after('prepare', () => rig.deleteNetwork(owner.clusterId()));
    const up = await owner.fail('up lab');
    assert.match(up.message!, /network/);
    await holds(0);
    await resume(up);
    await holds(2);

    for (const { id } of await machines()) await rig.deleteMachine(id);
    await rig.deleteNetwork(owner.clusterId());
    await destroy();
  });

  test(
    'a network that cannot be deleted names what blocks it, which is left alone',
    { skip: !rig.blockNetwork },
    async (t) => {
      const { owner, resume, holdsNothing } = await aScene(t, rig);
      await owner.succeed('up lab');
      const blocker = await rig.blockNetwork!(owner.clusterId());
      const destroy = await owner.fail('destroy lab');
      assert.match(destroy.message!, new RegExp(`cannot be deleted.*${blocker.id}`));
      assert.ok((await rig.leftovers()).includes(blocker.id));
      assert.deepEqual(onDisk(owner.session().store).clusters.keys(), ['lab']);

      await blocker.remove();
      await resume(destroy);
      await holdsNothing();
    },
  );
}
