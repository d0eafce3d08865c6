import assert from 'node:assert/strict';
import { after, describe, test, type TestContext } from 'node:test';
import { perform } from '../../../../packages/core/src/app/instant-session.ts';
import { MusterError } from '../../../../packages/core/src/base/errors.ts';
import { withSnapshot } from '../../../../packages/core/src/engine/session.ts';
import { surveyVolumes } from '../../../../packages/core/src/features/volumes/survey.ts';
import { onDisk } from '../../../support/on-disk.ts';
import { killEverywhere } from './crashes.ts';
import { howKilled, killPointFor } from './kill.ts';
import { changesNothing } from './edits.ts';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

/** A scene, and a way to see its volumes that holds Muster's listing to the cloud's own. */
async function aSceneWithVolumes(t: TestContext, rig: FaultRig) {
  const scene = await aScene(t, rig);
  const { owner } = scene;
  const { traits } = await owner.session().clouds.volumes(owner.session().config().clouds[0]);
  async function volumes(): Promise<string[]> {
    const { volumes: found, errors } = await surveyVolumes(await withSnapshot(owner.session()));
    assert.deepEqual(errors, []);
    const spell = ({ id, sizeGb, machineId }) => `${id} ${sizeGb} ${machineId}`.toLowerCase();
    assert.deepEqual(found.map(({ item }) => spell(item)).toSorted(), (await rig.volumes!()).map(spell).toSorted());
    return found.map(({ cluster, item, node }) => `${cluster}/${item.name} ${item.sizeGb} ${node?.name ?? item.state}`);
  }
  const volume = async (name: string) =>
    (await surveyVolumes(await withSnapshot(owner.session()))).volumes.find(({ item }) => item.name === name)!.item;
  const erase = async (): Promise<void> => {
    await scene.heal();
    await owner.succeed('destroy lab --delete-volumes');
    await scene.holdsNothing();
  };
  return { ...scene, traits, volumes, volume, erase };
}

const refusal = () => Promise.reject(new MusterError('quota', 'Over quota.'));

/** What the `volume` commands promise on every cloud, and what becomes of volumes when nodes go. */
export function volumeSuite(rig: FaultRig): void {
  describe(`volumes on ${rig.cloud.provider}`, () => {
    test('are made, moved, grown and changed, and go back to their node when that fails', async (t) => {
      const { owner, traits, volumes, volume, erase } = await aSceneWithVolumes(t, rig);
      await owner.succeed('up lab');
      for (const line of ['volume create lab/data --size 10', 'volume attach lab/data compute001']) {
        await owner.succeed(line);
        await changesNothing(owner, line);
      }
      await assert.rejects(perform(owner.session(), 'volume rm lab/data'), /attached to compute001/);
      await assert.rejects(perform(owner.session(), 'volume set lab/data --size 9'), /cannot shrink/);
      await owner.succeed('volume attach lab/data compute002 --force');
      const { device } = await volume('data');

      owner.calls.on('volumes.change', refusal, { times: 1 });
      assert.match(
        (await owner.fail('volume set lab/data --size 20 --force')).message!,
        /Over quota[^]*attached to compute002, as it was/,
      );
      owner.calls.on('volumes.attach', refusal, { times: 1 });
      await owner.fail('volume attach lab/data compute001 --force');
      assert.deepEqual([await volumes(), (await volume('data')).device], [['lab/data 10 compute002'], device]);

      const readOnly = traits.changes.includes('readOnly');
      const set = `--size 20 --name store --description raw --tag team=atlas${readOnly ? ' --read-only on' : ''}`;
      await owner.succeed(`volume set lab/data ${set} --force`);
      await changesNothing(owner, `volume set lab/store ${set}`);
      const now = await volume('store');
      assert.deepEqual(
        [await volumes(), now.device, now.description, now.tags, now.readOnly],
        [['lab/store 20 compute002'], device, 'raw', { team: 'atlas' }, readOnly],
      );
      if (!readOnly)
        await assert.rejects(
          perform(owner.session(), 'volume set lab/store --read-only on'),
          /cannot change a volume's read-only/,
        );
      await owner.succeed('volume detach lab/store --force');
      await owner.succeed('volume rm lab/store');
      assert.deepEqual(await volumes(), []);
      await erase();
    });

    test('are backed up and restored, or that is refused by name', async (t) => {
      const { owner, traits, volumes, erase } = await aSceneWithVolumes(t, rig);
      await owner.succeed('up lab compute=1');
      await owner.succeed('volume create lab/data --size 10 --node compute001');
      const backUp = 'volume backup lab/data --name nightly';
      if (traits.backups === 'none') {
        await assert.rejects(perform(owner.session(), backUp), new RegExp(`${rig.cloud.provider}\\) cannot back`));
        return erase();
      }
      await owner.succeed(backUp);
      await changesNothing(owner, backUp);
      await owner.succeed('volume set lab/data --restore nightly --size 15 --force');
      if (traits.createsFromBackup) await owner.succeed('volume create lab/copy --from-backup nightly');
      assert.deepEqual(await volumes(), [
        ...(traits.createsFromBackup ? ['lab/copy 10 available'] : []),
        'lab/data 15 compute001',
      ]);
      if (traits.createsFromBackup) await owner.succeed('volume rm lab/copy');
      await owner.succeed('volume rm lab/data --backup nightly');
      await erase();
    });

    test('lose their scratch tag when they are edited to data, or renamed', async (t) => {
      const { owner, volumes, volume, erase } = await aSceneWithVolumes(t, rig);
      const declare = (scratch: boolean) => (lab: any) =>
        (lab.pools.compute.volumes = { tmp: { size: 10, scratch: true }, work: { size: 11, scratch } });
      const tags = (...names: string[]) => Promise.all(names.map(async (name) => (await volume(name)).scratch));
      owner.edit = declare(true);
      await owner.succeed('up lab compute=1');
      owner.edit = declare(false);
      await owner.succeed('up lab --update');
      assert.deepEqual(await tags('compute001-tmp', 'compute001-work'), [true, false]);
      await owner.succeed('volume set lab/compute001-tmp --name saved');
      assert.deepEqual(await tags('saved'), [false]);
      assert.deepEqual(await volumes(), ['lab/compute001-work 11 compute001', 'lab/saved 10 compute001']);
      await erase();
    });

    test('outlive their nodes and their cluster, unless they are scratch, and a new cluster takes them over', async (t) => {
      const { owner, volumes, volume, holds, erase } = await aSceneWithVolumes(t, rig);
      owner.edit = (lab) => (lab.pools.compute.volumes = { data: { size: 10 }, tmp: { size: 11, scratch: true } });
      await owner.succeed('up lab');
      await changesNothing(owner, 'up lab');
      await owner.succeed('volume create lab/extra --size 12 --node compute001');
      const keys = async () =>
        Promise.all(['compute001-data', 'extra', 'compute001-tmp'].map(async (name) => (await volume(name)).key));
      const before = await keys();

      await owner.succeed('rebuild lab/compute001');
      await owner.succeed('scale lab compute=1');
      const first = ['lab/compute001-data 10 compute001', 'lab/compute001-tmp 11 compute001'];
      assert.deepEqual(await volumes(), [...first, 'lab/compute002-data 10 available', 'lab/extra 12 compute001']);
      assert.deepEqual(
        (await keys()).map((key, index) => key === before[index]),
        [true, true, false],
      );

      await owner.succeed('destroy lab');
      await holds(0);
      await owner.succeed('volume rm lab/compute002-data');
      assert.deepEqual(await volumes(), ['lab/compute001-data 10 available', 'lab/extra 12 available']);
      await owner.succeed('up lab compute=1');
      await owner.succeed('volume attach lab/extra compute001');
      assert.deepEqual(
        [await volumes(), (await keys()).slice(0, 2)],
        [[...first, 'lab/extra 12 compute001'], before.slice(0, 2)],
      );
      await erase();
    });
  });
}

/** Kills a runner at every point of a move, an extension, and a rebuild of a node with a volume. */
export async function volumeCrashSuite(rig: FaultRig): Promise<void> {
  const runUntilKilled = await killPointFor({ after }, rig);
  describe(`a runner on ${rig.cloud.provider} that is ${howKilled(rig)}`, () => {
    test('loses no volume, and leaves none detached once it is resumed', async (t) => {
      const scene = await aSceneWithVolumes(t, rig);
      const { owner, volumes, volume, holds } = scene;
      await owner.succeed('up lab');
      await owner.succeed('volume create lab/data --size 10 --node compute001');
      const { key } = await volume('data');
      let [node, size] = ['compute001', 10];
      const addresses = async () => {
        const record = onDisk(owner.session().store).clusters.get('lab')!;
        const { machines } = await owner.session().clouds.inventory(record);
        return machines
          .flatMap(({ state, number, privateIp }) => (state === 'gone' ? [] : [`${number} ${privateIp}`]))
          .toSorted();
      };
      const before = await addresses();
      const reached = async () => {
        assert.deepEqual([await volumes(), (await volume('data')).key], [[`lab/data ${size} ${node}`], key]);
        assert.deepEqual(onDisk(owner.session().store).clusters.get('lab')!.away ?? [], []);
      };
      const [move, extension, rebuild] = await killEverywhere(t, runUntilKilled, scene, [
        [
          () => `volume attach lab/data ${(node = node === 'compute001' ? 'compute002' : 'compute001')} --force`,
          reached,
        ],
        [() => `volume set lab/data --size ${++size} --force`, reached],
        [
          () => `rebuild lab/${node}`,
          () =>
            holds(2)
              .then(reached)
              .then(async () => assert.deepEqual(await addresses(), before)),
        ],
      ]);
      assert.ok(move.includes('after calling volumes.detach') && extension.includes('after calling volumes.change'));
      assert.ok(rebuild.includes('after calling launch') && rebuild.includes('after calling volumes.attach'));
      await scene.erase();
    });
  });
}
