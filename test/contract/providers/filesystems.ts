import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { describe, test } from 'node:test';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { Filesystem } from '../../../packages/core/src/model/filesystem.ts';
import type { Template } from '../../../packages/core/src/model/template.ts';
import type { Volume } from '../../../packages/core/src/model/volume.ts';
import { anImpatientWatch, aPool, aTemplate, aWatch, ownNetwork } from './fixtures.ts';
import { type Account, machinesIn, watchLeftovers } from './machines.ts';

/** A file system as the cloud itself lists it. `id` is as `Volume.id`, in any case. */
export interface HeldFilesystem {
  id: string;
  mountTargets: number;
}

/** Its `leftovers` include file systems, and all that connects them. */
export interface FilesystemsRig extends Account {
  /** All that are not deleted, whoever made them. */
  filesystems(): Promise<HeldFilesystem[]>;
  /** Makes one without Muster's tags, and gives its id. */
  addForeignFilesystem?(): Promise<string>;
}

export function aFilesystem(name: string, changes: Partial<Filesystem> = {}): Filesystem {
  const origin = { kind: 'managed', sizeGb: null, type: null } as const;
  return { name, mount: `/${name}`, pools: null, readOnly: false, options: [], origin, ...changes };
}

export function aTemplateWith(filesystems: Filesystem[], network = ownNetwork()): Template {
  return { ...aTemplate([aPool('compute', { publicIp: true })], network), filesystems };
}

const asked = (name: string) => ({ key: randomUUID(), name, sizeGb: null, type: null });
const unlessImpatient = (error: Error) => assert.match(error.message, /enough/);

/** What every provider's `Filesystems` promises. `setUp` is called before each test, and may give the same account. */
export function filesystemsSuite(name: string, setUp: () => Promise<FilesystemsRig>): void {
  async function aScene() {
    const rig = await setUp();
    const made = await watchLeftovers(rig);
    const machines = machinesIn(rig);
    const cluster = await machines.prepare(aTemplateWith([aFilesystem('data'), aFilesystem('apps')]));
    // Every call goes to a new provider, as after a crash.
    const open = async () => (await rig.open()).filesystems!();
    const held = async ({ id }: Pick<Volume, 'id'>) =>
      (await rig.filesystems()).find((each) => each.id.toLowerCase() === id.toLowerCase());

    /** As Muster lists it, which must agree with the cloud's own listing. */
    async function listed(filesystem: Volume): Promise<Volume | undefined> {
      const [found, ...twins] = (await (await open()).list()).filter(({ key }) => key === filesystem.key);
      const own = await held(filesystem);
      assert.deepEqual([found?.shared, twins], [own && { connected: own.mountTargets > 0 }, []]);
      return found;
    }
    const change = async (call: 'connect' | 'disconnect', filesystem: Volume, to: Cluster = cluster) => {
      await (await open())[call](to, filesystem, aWatch());
      assert.equal((await listed(filesystem))?.shared?.connected, call === 'connect');
    };
    return {
      ...machines,
      rig,
      made,
      cluster,
      open,
      held,
      listed,
      create: async (filesystem = asked('data')) => (await open()).create(cluster, filesystem, aWatch()),
      connect: (filesystem: Volume, to?: Cluster) => change('connect', filesystem, to),
      disconnect: (filesystem: Volume, from?: Cluster) => change('disconnect', filesystem, from),
      async erase(filesystem: Volume): Promise<void> {
        await (await open()).remove(filesystem, aWatch());
        assert.equal(await listed(filesystem), undefined);
      },
    };
  }

  describe(`file systems on ${name}`, () => {
    test('one is made once for its key, is listed apart from volumes, and is deleted', async () => {
      const { rig, made, cluster, open, listed, create, erase, destroy } = await aScene();
      const wanted = asked('data');
      await (await open()).create(cluster, wanted, anImpatientWatch()).catch(unlessImpatient);
      const data = await create(wanted);
      const { id: _, sizeGb, type, createdAt, tags: __, ...rest } = data;
      assert.deepEqual(rest, {
        key: wanted.key,
        name: 'data',
        clusterId: cluster.id,
        clusterName: cluster.name,
        state: 'available',
        reason: null,
        zone: null,
        machineId: null,
        device: null,
        paths: [],
        readOnly: false,
        scratch: false,
        description: '',
        shared: { connected: false },
      });
      assert.ok(Number.isInteger(sizeGb) && sizeGb >= 1 && type !== null && createdAt > 0);
      const once = await made();
      assert.deepEqual([await create(wanted), await listed(data), await made()], [data, data, once]);
      const volumes = await (await (await rig.open()).volumes!()).list();
      assert.ok(!volumes.some(({ key }) => key === data.key), 'it is among the volumes');

      await erase(data);
      await erase(data);
      await destroy(cluster);
      assert.deepEqual(await made(), []);
    });

    test('connecting and disconnecting can be repeated, and leave its neighbour alone', async () => {
      const { made, cluster, open, create, connect, disconnect, listed, erase, destroy } = await aScene();
      const [data, apps] = [await create(), await create(asked('apps'))];
      const sourceOf = async (filesystem: Volume) => (await open()).sourceOf(cluster, filesystem);
      await disconnect(data);
      await connect(apps);
      const [before, ofApps] = [await made(), await sourceOf(apps)];

      await (await open()).connect(cluster, data, anImpatientWatch()).catch(unlessImpatient);
      await connect(data);
      const [once, source] = [await made(), await sourceOf(data)];
      assert.equal(source.type, 'nfs');
      assert.match(source.source, /^[\w.-]+:\/[\w./-]*$/);
      for (const option of source.options) assert.match(option, /^[\w=.-]+$/);
      assert.notEqual(source.source, ofApps.source);
      await connect(data);
      assert.deepEqual([await made(), await sourceOf(data)], [once, source]);

      await assert.rejects((await open()).remove(data, aWatch()), { kind: 'conflict' });
      assert.deepEqual(await made(), once);

      await (await open()).disconnect(cluster, data, anImpatientWatch()).catch(unlessImpatient);
      await disconnect(data);
      await disconnect(data);
      assert.deepEqual([await made(), await sourceOf(apps)], [before, ofApps]);
      assert.equal((await listed(apps))?.shared?.connected, true);

      await disconnect(apps);
      for (const filesystem of [data, apps]) await erase(filesystem);
      await destroy(cluster);
      assert.deepEqual(await made(), []);
    });

    test("the data outlasts its cluster, and a later cluster's network takes it over", async () => {
      const { rig, made, cluster, open, held, listed, create, connect, disconnect, erase, prepare, destroy } =
        await aScene();
      const data = await create();
      await connect(data);
      // Whether or not a mount target holds up the network, the data stays.
      await (await rig.open()).tearDown(cluster, aWatch()).catch((error) => assert.equal(error.kind, 'conflict'));
      assert.ok(await held(data), 'it went with the network');
      await disconnect(data);
      await destroy(cluster);
      assert.deepEqual(await listed(data), data);

      const network = ownNetwork({ cidr: '10.7.0.0/16', subnet: '10.7.0.0/20' });
      const later = await prepare(aTemplateWith([aFilesystem('data')], network), 'later');
      await (await open()).change(data, { owner: { id: later.id, name: later.name } }, aWatch());
      const taken = (await listed(data))!;
      assert.deepEqual(taken, { ...data, clusterId: later.id, clusterName: 'later' });
      await connect(taken, later);
      assert.doesNotMatch((await (await open()).sourceOf(later, taken)).source, /^10\.0\./);

      await disconnect(taken, later);
      await destroy(later);
      await erase(taken);
      assert.deepEqual(await made(), []);
    });

    test('its name, description and tags change, and nothing changes with a property that it lacks', async () => {
      const { made, cluster, open, listed, create, erase, destroy } = await aScene();
      const data = await create();
      const labels = { name: 'store', description: 'raw reads' };
      const edit = { ...labels, tags: { team: 'atlas', year: '2031' } };
      await (await open()).change(data, edit, aWatch());
      await (await open()).change(data, edit, aWatch());
      await (await open()).change((await listed(data))!, { tags: { year: null } }, aWatch());
      const changed = { ...data, ...labels, tags: { ...data.tags, team: 'atlas' } };
      assert.deepEqual(await listed(data), changed);

      await assert.rejects((await open()).change(changed, { name: 'other', readOnly: true }, aWatch()), {
        kind: 'invalid',
      });
      assert.deepEqual(await listed(data), changed);
      await erase(changed);
      await destroy(cluster);
      assert.deepEqual(await made(), []);
    });

    test("one that is not Muster's is not listed, connected, changed or deleted", async (t) => {
      const { rig, made, cluster, open, held, create, erase, destroy } = await aScene();
      const data = await create();
      const id = await rig.addForeignFilesystem?.();
      if (id === undefined) t.skip();
      else {
        const foreign = { ...data, id, key: randomUUID() };
        const [filesystems, before] = [await open(), await made()];
        assert.ok(!(await filesystems.list()).some((each) => each.id.toLowerCase() === id.toLowerCase()));
        await assert.rejects(filesystems.connect(cluster, foreign, aWatch()));
        await assert.rejects(filesystems.change(foreign, { name: 'mine' }, aWatch()));
        // To these two, what has no tags may as well be gone.
        await filesystems.disconnect(cluster, foreign, aWatch()).catch((error) => assert.ok(error.kind));
        await filesystems.remove(foreign, aWatch()).catch((error) => assert.ok(error.kind));
        assert.deepEqual([await made(), (await held({ id }))?.mountTargets], [before, 0]);
      }
      await erase(data);
      await destroy(cluster);
    });

    test('a type that the cloud lacks is refused before anything is made', async () => {
      const rig = await setUp();
      const made = await watchLeftovers(rig);
      const origin = { kind: 'managed', sizeGb: null, type: 'no-such-type' } as const;
      const template = aTemplateWith([aFilesystem('data', { origin })]);
      await assert.rejects((await rig.open()).resolve(template), { kind: 'invalid', message: /data.*no-such-type/ });
      assert.deepEqual(await made(), []);
    });
  });
}
