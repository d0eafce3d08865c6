import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { after, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import type { Block } from '../../../packages/core/src/cloud/disk.ts';
import { MusterError } from '../../../packages/core/src/base/errors.ts';
import type { Boot, Image, NewImage } from '../../../packages/core/src/model/image.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { aDisk, sectorsOf } from './disks.ts';
import { aPool, aTemplate, aWatch, ownNetwork } from './fixtures.ts';
import { type Account, machinesIn, watchLeftovers } from './machines.ts';

/** An account with no image of Muster's. Its `leftovers` include images, snapshots and disks. */
export interface ImagingRig extends Account {
  /** From the cloud itself: every block that was written, empty ones too but no VHD footer, or the file that it was given. */
  readImage(image: Image): Promise<Block[] | { qcow2: Buffer }>;
  /** Makes an image with this name and none of Muster's tags, and gives its id, which is among the `leftovers`. */
  addForeignImage(name: string): Promise<string>;
  /** The size of its blocks, if one that was never written may read as noise. */
  needsEveryBlockOf?: number;
  /** Whether an upload goes on from its checkpoint. Otherwise it may start again. */
  resumes?: boolean;
  /** Changes the data of every upload on its way, until the function that it gives is called. */
  corruptUploads?(): () => unknown;
}

const boot: Boot = { architecture: 'x86_64', firmware: 'bios' };
const anImage = (name: string, baked: string[] = []): NewImage => ({ key: randomUUID(), name, baked });
const templateOf = (image: string) => aTemplate([aPool('node', { image, publicIp: true })], ownNetwork({ nat: false }));

function anUploadWatch(resumeFrom: string | null = null, signal?: AbortSignal) {
  const [checkpoints, shares]: [string[], number[]] = [[], []];
  const checkpoint = (state: string) => void checkpoints.push(state);
  const progress = (done: number, total: number) => void shares.push(done / total);
  return { ...aWatch(signal), resumeFrom, checkpoint, checkpoints, progress, shares };
}

/** What every provider's `Imaging` promises. `setUp` is called before each test, and may give the same account. */
export function imagingSuite(name: string, setUp: () => Promise<ImagingRig>): void {
  describe(`images on ${name}`, () => {
    const folder = scratchFolder();
    after(() => rmSync(folder, { recursive: true }));

    async function aScene() {
      const rig = await setUp();
      const made = await watchLeftovers(rig);
      // Every call goes to a new provider, as after a crash.
      const imaging = async () => (await rig.open()).imaging!();
      const list = async () => (await imaging()).list();
      const resolve = async (image: string) =>
        (await (await rig.open()).resolve(templateOf(image))).resolution.pools[0];
      async function holds(image: Image, { disk, pieces, qcow2 }: ReturnType<typeof aDisk>): Promise<void> {
        const held = await rig.readImage(image);
        if ('qcow2' in held) return assert.ok(held.qcow2.equals(qcow2), 'the cloud holds another file');
        assert.deepEqual(sectorsOf(held), sectorsOf(pieces));
        const size = rig.needsEveryBlockOf;
        if (size) return assert.equal(held.length, Math.ceil(disk.bytes / size), 'blocks were left out');
        const empty = held.filter((block) => sectorsOf([block]).length === 0).map(({ offset }) => offset);
        assert.deepEqual(empty, [], 'empty blocks were sent');
      }
      async function erase(): Promise<void> {
        for (const image of await list()) await (await imaging()).remove(image, aWatch());
        assert.deepEqual([await list(), await made()], [[], []]);
      }
      /** Gives the checkpoints of an upload that is aborted past its middle. */
      async function breakOff(wanted: NewImage, patient = false): Promise<string[]> {
        const stop = new AbortController();
        const { disk } = aDisk(folder, wanted.name, async (given) => {
          // A checkpoint need come only once a second.
          if (patient && given >= 4) await setTimeout(given === 4 ? 1050 : 30);
          if (given === 7) stop.abort(new Error('enough'));
        });
        const watch = anUploadWatch(null, stop.signal);
        const asQcow2 = () => {
          watch.progress = (done) => {
            if (done > 0) stop.abort(new Error('enough'));
          };
          return disk.asQcow2();
        };
        const told = { ...watch, progress: (done: number, total: number) => watch.progress(done, total) };
        await assert.rejects((await imaging()).upload(wanted, { ...disk, asQcow2 }, boot, told), /enough/);
        return watch.checkpoints;
      }
      return { rig, made, imaging, list, resolve, holds, erase, breakOff, ...machinesIn(rig) };
    }

    test('an upload reads back equal, is made once, is found by name, and leaves a namesake alone', async () => {
      const { rig, made, imaging, list, resolve, holds } = await aScene();
      const [wanted, source, watch] = [
        anImage('rocky', ['slurm_worker', 'gateway']),
        aDisk(folder, 'a'),
        anUploadWatch(),
      ];
      await (await imaging()).check(source.disk.bytes);
      await assert.rejects((await imaging()).check(2 ** 52), { kind: 'invalid' });
      assert.deepEqual(await made(), []);
      const foreignId = await rig.addForeignImage('rocky');
      const foreign = await made();
      assert.deepEqual([foreign.length > 0, await list()], [true, []]);

      const image = await (await imaging()).upload(wanted, source.disk, boot, watch);
      assert.deepEqual({ key: image.key, name: image.name, baked: image.baked }, wanted);
      assert.equal(image.state, 'ready');
      await holds(image, source);
      assert.ok(watch.shares.every((share) => share >= 0 && share <= 1) && watch.shares.some(Boolean), 'progress');
      const once = await made();
      const again = await (await imaging()).upload(wanted, source.disk, boot, anUploadWatch());
      assert.deepEqual([again.id, await made(), await list()], [image.id, once, [image]]);
      const pool = await resolve('rocky');
      assert.deepEqual([pool.image, pool.baked], [image.id, wanted.baked]);
      assert.deepEqual((await resolve('ubuntu-24.04')).baked ?? [], []);

      const mistaken = (await imaging()).remove({ ...image, key: randomUUID(), id: foreignId }, aWatch());
      await mistaken.catch((error) => assert.ok(error instanceof MusterError, error));
      assert.deepEqual(await made(), once);
      for (const round of ['first', 'second']) {
        await (await imaging()).remove(image, aWatch());
        assert.deepEqual([await list(), await made()], [[], foreign], `the ${round} removal`);
      }
    });

    test('an upload that was broken off is listed, serves no pool, and is resumed', async () => {
      const { rig, imaging, list, resolve, holds, erase, breakOff } = await aScene();
      const [wanted, source] = [anImage('halted'), aDisk(folder, 'halted')];
      const checkpoints = await breakOff(wanted, rig.resumes);
      assert.ok(
        checkpoints.every((state) => state.length <= 500 && !/sig=|token/i.test(state)),
        checkpoints.join(),
      );
      const listed = (await list()).map(({ key, state }) => [key, state === 'ready']);
      assert.deepEqual(listed, [[wanted.key, false]]);
      await assert.rejects(resolve('halted'), { kind: 'invalid' });

      const image = await (await imaging()).upload(wanted, source.disk, boot, anUploadWatch(checkpoints.at(-1)));
      await holds(image, source);
      assert.deepEqual([image.state, await list()], ['ready', [image]]);
      if (rig.resumes) assert.ok(checkpoints.length > 0 && source.given[0] > 0, 'it started again');
      await erase();
    });

    test('an upload with no checkpoint to go on from is finished, or removed with all that it made', async () => {
      const { imaging, list, holds, erase, breakOff } = await aScene();
      const [wanted, source] = [anImage('lost'), aDisk(folder, 'lost')];
      await breakOff(wanted);
      await holds(await (await imaging()).upload(wanted, source.disk, boot, anUploadWatch('of no use')), source);
      await breakOff(anImage('dropped'));
      assert.deepEqual((await list()).map((image) => image.name).toSorted(), ['dropped', 'lost']);
      await erase();
    });

    test('data that changes on its way makes no image', async (t) => {
      const { rig, imaging, list, erase } = await aScene();
      if (!rig.corruptUploads) return t.skip();
      const heal = rig.corruptUploads();
      const upload = (await imaging()).upload(anImage('bent'), aDisk(folder, 'bent').disk, boot, anUploadWatch());
      await assert.rejects(upload.finally(heal), MusterError);
      assert.deepEqual(
        (await list()).filter(({ state }) => state === 'ready'),
        [],
      );
      await erase();
    });

    test('a capture is made once, outlives its builder, and knows the clusters that use it', async () => {
      const { made, imaging, list, resolve, erase, prepare, launch, power, destroy } = await aScene();
      const wanted = anImage('baked', ['slurm_worker']);
      const builder = await prepare(templateOf('ubuntu-24.04'), 'builder');
      const id = await launch(builder, 'node');
      await power(builder, id, 'off');
      const image = await (await imaging()).capture(builder, id, wanted, aWatch());
      const once = await made();
      const again = await (await imaging()).capture(builder, id, wanted, aWatch());
      assert.deepEqual([image.state, image.key, again.id, await made()], ['ready', wanted.key, image.id, once]);
      await destroy(builder, id);
      assert.deepEqual([await list(), await (await imaging()).usersOf(image)], [[image], []]);
      const pool = await resolve('baked');
      assert.deepEqual([pool.image, pool.baked], [image.id, wanted.baked]);

      const user = await prepare(templateOf('baked'), 'user');
      const node = await launch(user, 'node');
      await power(user, node, 'off');
      assert.deepEqual(await (await imaging()).usersOf(image), ['user']);
      await destroy(user, node);
      assert.deepEqual(await (await imaging()).usersOf(image), []);
      await erase();
      await assert.rejects(resolve('baked'), { kind: 'invalid' });
    });
  });
}
