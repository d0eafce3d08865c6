import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { perform } from '../../../../packages/core/src/app/instant-session.ts';
import { withSnapshot } from '../../../../packages/core/src/engine/session.ts';
import { surveyVolumes } from '../../../../packages/core/src/features/volumes/survey.ts';
import { aScene } from '../../../contract/providers/faults/scene.ts';
import { eventually } from '../../../support/sandbox.ts';
import type { Backend } from '../front.ts';
import type { Project } from '../project.ts';
import { aLeanRig, signInAsAdmin } from './server.ts';

/** A cluster of one node with a volume. `wire.pass` carries each of Muster's calls to the cloud. */
async function aNodeWithData(t: TestContext, project: Project, pool: object = {}) {
  const wire = { pass: project.backend };
  const backend: Backend = (call) => wire.pass(call);
  const scene = await aScene(t, await aLeanRig(t, { ...project, backend }));
  const { owner } = scene;
  owner.edit = (lab) => Object.assign(lab.pools.compute, { count: 1, ...pool });
  await owner.succeed('up lab');
  await owner.succeed('volume create lab/data --size 10 --node compute001');
  const volumes = async () => {
    const { volumes: found, errors } = await surveyVolumes(await withSnapshot(owner.session()));
    assert.deepEqual(errors, []);
    return found.map(({ item }) => item);
  };
  const [{ id }] = await scene.machines();
  return { ...scene, wire, volumes, id };
}

/** What Nova and Cinder do that other clouds do not. */
export function inPlaceStories(aProject: () => Promise<Project>): void {
  test("a restore brings back no old name or tags, though it is cut short, and a backup's copy is no twin", async (t) => {
    const project = await aProject();
    const { owner, wire, volumes } = await aNodeWithData(t, project, { disk: 10, block_devices: 5 });
    await owner.succeed('volume set lab/data --tag age=old');
    await owner.succeed('volume backup lab/data --name nightly');
    await owner.succeed('volume set lab/data --name store --tag age=new --description raw --type fast --force');
    wire.pass = async (call) =>
      call.method === 'PUT' && call.body.volume ? { status: 400, body: {} } : project.backend(call);
    const cut = await owner.fail('volume restore lab/store nightly --force');
    assert.deepEqual((await volumes())[0].tags, { age: 'old' });
    wire.pass = project.backend;
    await owner.succeed(`resume ${cut.id}`);
    await owner.succeed('volume create lab/copy --from-backup nightly');
    const [copy, store, ...others] = await volumes();
    assert.deepEqual(
      [copy.name, copy.tags, store.name, store.tags, store.description, store.type, store.state, others],
      ['copy', {}, 'store', { age: 'new' }, 'raw', 'fast', 'attached', []],
    );
    assert.equal(store.paths[0], `/dev/disk/by-id/virtio-${store.id.slice(0, 20)}`);
  });

  test('an old Cinder extends offline, a detach waits for a resize, and a resize with no host changes nothing', async (t) => {
    const project = await aProject();
    const old: Backend = async (call) =>
      call.path === '/v3/' ? { status: 200, body: { versions: [{ version: '3.41' }] } } : project.backend(call);
    const { owner, wire, volumes, machines, id } = await aNodeWithData(t, { ...project, backend: old });
    assert.match((await owner.fail('set lab/compute001 --size m1.vast --force')).message!, /no host[^]*back as it was/);
    assert.equal((await machines())[0].state, 'running');

    const statuses: string[] = [];
    const status = async () => (await project.send(`GET compute/servers/${id}`)).server.status;
    const act = (body: object) => project.send(`POST compute/servers/${id}/action`, body);
    await act({ resize: { flavorRef: 'large' } });
    await eventually(async () => assert.equal(await status(), 'VERIFY_RESIZE'));
    let looks = 0;
    wire.pass = async (call) => {
      if (call.path.endsWith(`/servers/${id}`) && ++looks === 3) await act({ confirmResize: null });
      if (call.method === 'DELETE') statuses.push(await status());
      return old(call);
    };
    await owner.succeed('volume set lab/data --size 11 --force');
    const [{ sizeGb, machineId }] = await volumes();
    assert.deepEqual([statuses, sizeGb, machineId], [['ACTIVE'], 11, id]);
    await assert.rejects(perform(owner.session(), 'volume backup lab/data'), /cannot back/);
    await assert.rejects(perform(owner.session(), 'set lab/compute001 --size m1.small --force'), /needs a rebuild/);
  });

  test('a node that shelves is resized, and keeps its volume while it is off', async (t) => {
    const { owner, volumes, machines, id } = await aNodeWithData(t, await aProject(), { power_off: 'shelve' });
    await owner.succeed('set lab/compute001 --size m1.medium --force');
    await owner.succeed('power off lab');
    await eventually(async () => assert.equal((await machines())[0].state, 'SHELVED_OFFLOADED'));
    const [{ state, machineId }] = await volumes();
    assert.deepEqual([state, machineId, (await machines())[0].type], ['attached', id, 'm1.medium']);
    await assert.rejects(perform(owner.session(), 'set lab/compute001 --size m1.large'), /is shelved/);
    await owner.succeed('volume detach lab/data');
    await owner.succeed('volume attach lab/data compute001');
    await owner.succeed('destroy lab');
    assert.equal((await volumes())[0].state, 'available');
  });

  test('a cloud whose backup service is gone says so', async (t) => {
    const project = await aProject();
    const wire = { pass: project.backend };
    const { owner } = await aScene(t, await aLeanRig(t, { ...project, backend: (call) => wire.pass(call) }));
    await owner.succeed('up lab compute=0');
    await owner.succeed('volume create lab/data --size 1');
    // The scheduler goes on using a service that is disabled, so this is what it says where there is none.
    const failed = { status: 'error', fail_reason: 'Service not found for creating backup.' };
    wire.pass = async (call) => {
      const reply = await project.backend(call);
      if (reply.body?.backup?.status === 'available') Object.assign(reply.body.backup, failed);
      return reply;
    };
    assert.match((await owner.fail('volume backup lab/data --name nightly')).message!, /runs no backup service/);
    wire.pass = project.backend;

    const { send, list } = await signInAsAdmin();
    const { host, binary } = (await list('volumev3/os-services')).find((it) => it.binary === 'cinder-backup');
    await send('PUT volumev3/os-services/disable', { host, binary });
    const refused = await owner
      .fail('volume rm lab/data --backup nightly')
      .finally(() => send('PUT volumev3/os-services/enable', { host, binary }));
    assert.match(refused.message!, /runs no backup service/);
    await owner.succeed(`resume ${refused.id}`);
    assert.deepEqual(await project.list('volumev3/backups'), []);
  });
}
