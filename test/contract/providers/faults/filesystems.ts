import assert from 'node:assert/strict';
import { after, describe, test, type TestContext } from 'node:test';
import { perform } from '../../../../packages/core/src/app/instant-session.ts';
import { withSnapshot } from '../../../../packages/core/src/engine/session.ts';
import { surveyVolumes } from '../../../../packages/core/src/features/volumes/survey.ts';
import type { When } from '../../../fakes/aws/proxy/faults.ts';
import { killEverywhere } from './crashes.ts';
import { failing } from './interference.ts';
import { howKilled, killPointFor } from './kill.ts';
import type { FaultRig, FilesystemCall, Interruption } from './rig.ts';
import { aScene, atTheContract } from './scene.ts';

// A setup would log in to the nodes, to mount it.
const up = 'up lab compute=1 --no-setup';
const erase = 'destroy lab --delete-volumes';

/** A scene whose template has the file system `data`, and checks that hold Muster's listing to the cloud's own. */
async function aSceneWithFilesystem(t: TestContext, rig: FaultRig) {
  const scene = await aScene(t, rig);
  const { owner } = scene;
  const [before, theirs] = await Promise.all([rig.leftovers(), rig.filesystems!()]);
  owner.edit = (lab) => (lab.filesystems = { data: { mount: '/data' } });

  /** Gives the id of the owner's only file system. */
  async function holdsData(connected: boolean): Promise<string> {
    const { volumes, errors } = await surveyVolumes(await withSnapshot(owner.session()));
    const isOwners = ({ id }: { id: string }) => !theirs.some((it) => it.id.toLowerCase() === id.toLowerCase());
    const [held, listed] = [
      (await rig.filesystems!()).filter(isOwners),
      volumes.map(({ item }) => item).filter(isOwners),
    ];
    assert.deepEqual([errors, held.map(({ mountTargets }) => mountTargets > 0)], [[], [connected]]);
    assert.deepEqual(
      listed.map(({ id, name, shared }) => [id.toLowerCase(), name, shared]),
      [[held[0].id.toLowerCase(), 'data', { connected }]],
    );
    return held[0].id;
  }

  return {
    ...scene,
    holdsData,
    async runs(): Promise<string> {
      await scene.holds(1);
      return holdsData(true);
    },
    /** Nothing is left but the file system, what holds it, and what lies inside it. */
    async holdsOnlyData(): Promise<string> {
      const id = await holdsData(false);
      const isData = (other: string) =>
        [id.toLowerCase().includes(other.toLowerCase()), other.toLowerCase().includes(id.toLowerCase())].includes(true);
      assert.deepEqual(
        (await rig.leftovers()).filter((other) => !before.includes(other) && !isData(other)),
        [],
      );
      return id;
    },
    strike(interruption: Interruption, call: FilesystemCall, when: When = {}): void {
      if (rig.strikeFilesystems) rig.strikeFilesystems(interruption, call, when);
      else owner.calls.on(`filesystems.${call}`, atTheContract[interruption], when);
    },
    /** A provider may get over a fault by itself. If it does not, one `resume` must. */
    async finish(line: string): Promise<void> {
      const operation = await owner.attempt(line);
      if (operation.state !== 'succeeded') await scene.resume(operation);
      await scene.heal();
    },
  };
}

/** What becomes of a file system on every cloud that makes them, whatever goes wrong. */
export function filesystemFaultSuite(rig: FaultRig): void {
  describe(`faults of file systems on ${rig.cloud.provider}`, () => {
    test('lost replies double nothing, destroy leaves only the data, and the next cluster has it', async (t) => {
      const { owner, strike, finish, runs, holdsOnlyData, holdsNothing } = await aSceneWithFilesystem(t, rig);
      for (const call of ['create', 'connect'] as const) strike('lost', call, { times: 1 });
      await finish(up);
      const id = await runs();
      await assert.rejects(perform(owner.session(), 'volume rm lab/data'), /lab mounts the file system data/);

      strike('lost', 'disconnect', { times: 1 });
      await finish('destroy lab');
      assert.equal(await holdsOnlyData(), id);
      await owner.succeed(up);
      assert.equal(await runs(), id);

      strike('lost', 'remove', { times: 1 });
      await finish(erase);
      await holdsNothing();
    });

    test('throttling is waited out, and a lasting error keeps the cluster until it is resumed', async (t) => {
      const { owner, strike, resume, runs, holdsData, holdsOnlyData, holdsNothing } = await aSceneWithFilesystem(
        t,
        rig,
      );
      for (const call of ['create', 'connect'] as const) strike('throttled', call, { times: 1 });
      await owner.succeed(up);
      await runs();

      strike('broken', 'disconnect');
      const destroy = await owner.fail('destroy lab');
      await holdsData(true);
      await resume(destroy);
      await holdsOnlyData();

      strike('expired', 'remove');
      const removal = await owner.fail('volume rm lab/data');
      assert.match(removal.message!, /expired/);
      await holdsOnlyData();
      await resume(removal);
      await holdsNothing();
    });

    test('a refusal starts no node, and what was made by then is kept and listed', async (t) => {
      const { owner, heal, holds, holdsOnlyData, holdsNothing } = await aSceneWithFilesystem(t, rig);
      owner.calls.on('filesystems.create', failing('quota', 'Over quota.'));
      const first = await owner.fail(up);
      assert.match(first.message!, /Over quota/);
      await heal();
      owner.calls.on('filesystems.connect', failing('quota', 'No address is free.'));
      assert.match((await owner.attempt(`resume ${first.id}`)).message!, /No address is free/);
      await holds(0);

      await heal();
      await owner.succeed('destroy lab');
      await holdsOnlyData();
      await owner.succeed('volume rm lab/data');
      await holdsNothing();
    });
  });
}

/** Kills a runner at every point of making and deleting a file system and, unless `isBrief`, of keeping and taking over one. */
export async function filesystemCrashSuite(rig: FaultRig, { isBrief = false } = {}): Promise<void> {
  const runUntilKilled = await killPointFor({ after }, rig);
  describe(`a runner on ${rig.cloud.provider} that is ${howKilled(rig)}`, () => {
    let pointsOfUp: string[] = [];

    test('neither loses nor doubles a file system once it is resumed', async (t) => {
      const scene = await aSceneWithFilesystem(t, rig);
      let id = '';
      const takeOver: [string, () => Promise<void>][] = [
        ['destroy lab', async () => assert.equal(await scene.holdsOnlyData(), id)],
        [up, async () => assert.equal(await scene.runs(), id)],
      ];
      const points = await killEverywhere(t, runUntilKilled, scene, [
        [up, async () => void (id = await scene.runs())],
        ...(isBrief ? [] : takeOver),
        [erase, scene.holdsNothing],
      ]);
      assert.ok(points.every(({ length }) => length > 0));
      [pointsOfUp] = points;
    });

    test('while it makes a file system leaves nothing after destroy, with no resume', async (t) => {
      const { owner, holdsNothing } = await aSceneWithFilesystem(t, rig);
      const changes = [...pointsOfUp.entries()].filter(([, point]) =>
        /^after (sending|calling filesystems\.(create|connect))/.test(point),
      );
      assert.ok(changes.length >= 2, 'the test before finds the points for this one');
      for (const [index] of changes) {
        assert.equal((await runUntilKilled(owner, up, index + 1)).operation.state, 'interrupted');
        await owner.succeed(erase);
        await holdsNothing();
      }
    });
  });
}
