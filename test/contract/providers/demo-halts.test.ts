import assert from 'node:assert/strict';
import { after, test, type TestContext } from 'node:test';
import { withSnapshot } from '../../../packages/core/src/engine/session.ts';
import { savePlan } from '../../../packages/core/src/engine/start.ts';
import { parseCommand } from '../../../packages/core/src/engine/commands/parse.ts';
import { commands } from '../../../packages/core/src/app/commands.ts';
import { perform } from '../../../packages/core/src/app/instant-session.ts';
import { surveyCluster } from '../../../packages/core/src/engine/watch/survey.ts';
import { surveyVolumes } from '../../../packages/core/src/features/volumes/survey.ts';
import { onDisk } from '../../support/on-disk.ts';
import { demoRig } from './faults/demo-rig.ts';
import { changesNothing } from './faults/edits.ts';
import { failing } from './faults/interference.ts';
import { aScene } from './faults/scene.ts';

// What the core does when a change in place is cut short, or is overtaken by another. No provider has a part in it.

async function aLab(t: TestContext, volumes?: object) {
  const rig = demoRig({ after });
  const scene = await aScene(t, rig);
  const { owner } = scene;
  owner.edit = (lab) => (lab.pools.compute.volumes = volumes);
  await owner.succeed('up lab');
  const record = () => onDisk(owner.session().store).clusters.get('lab')!;
  const nodes = async () => (await surveyCluster(owner.session(), record())).nodes;
  const planOf = async (line: string) => {
    const { command, input }: any = parseCommand({ program: 'muster', commands, flags: [] }, line.split(' '));
    const [proposal] = (await (await command.load())(owner.session(), input)).proposals;
    await savePlan(owner.session(), proposal);
    return proposal.plan;
  };
  return {
    ...scene,
    rig,
    record,
    nodes,
    planOf,
    addresses: async () => (await nodes()).map(({ privateIp }) => privateIp),
    volumes: async () =>
      (await surveyVolumes(await withSnapshot(owner.session()))).volumes.map(
        ({ item, node }) => `${item.name} ${item.sizeGb} ${node?.name}`,
      ),
    /** The next such call takes effect, and the time is up before its reply. */
    haltAt: (method: string) => owner.calls.after(method, () => new Promise(() => owner.timeOut())),
  };
}

test('a move or an extension that is stopped leaves its volume attached', async (t) => {
  const { owner, volumes, haltAt, resume } = await aLab(t);
  await owner.succeed('volume create lab/data --size 10 --node compute001');
  for (const [method, line, outcome, left] of [
    ['detach', 'attach lab/data compute002', /attached to compute001, as it was/, 'data 10 compute001'],
    ['attach', 'attach lab/data compute002', /attached to compute002\./, 'data 10 compute002'],
    ['detach', 'set lab/data --size 20', /as it was/, 'data 10 compute002'],
    ['change', 'set lab/data --size 20', /as it was/, 'data 20 compute002'],
  ] as const) {
    haltAt(`volumes.${method}`);
    assert.match((await owner.fail(`volume ${line}`)).message!, outcome);
    assert.deepEqual(await volumes(), [left]);
  }
  haltAt('volumes.detach');
  await resume(await owner.fail('volume set lab/data --size 30'));
  assert.deepEqual(await volumes(), ['data 30 compute002']);
});

test('a resize that is stopped leaves its node running', async (t) => {
  const { owner, rig, nodes, haltAt } = await aLab(t);
  for (const [method, type] of [
    ['power', rig.types[0]],
    ['editing.resize', rig.types[1]],
  ]) {
    haltAt(method);
    await owner.fail(`set lab/compute001 --size ${rig.types[1]} --force`);
    const [node] = await nodes();
    assert.deepEqual([node.state, node.type, node.outdated], ['running', type, []]);
  }
});

const declared = { data: { size: 10 }, tmp: { size: 11, scratch: true } };
const equipped = ['compute001', 'compute002'].flatMap((node) => [`${node}-data 10 ${node}`, `${node}-tmp 11 ${node}`]);

test('a rebuild that is stopped brings back the node that it took down, and takes down no other', async (t) => {
  const { owner, machines, holds, volumes, addresses, haltAt, resume } = await aLab(t, declared);
  const home = await addresses();
  for (const method of ['remove', 'volumes.remove', 'launch', 'volumes.attach']) {
    const before = await machines();
    haltAt(method);
    const stopped = await owner.fail('rebuild lab');
    await holds(2);
    const now = await machines();
    assert.deepEqual([now[0].id === before[0].id, now[1].id === before[1].id], [false, true], method);
    assert.deepEqual([await volumes(), await addresses()], [equipped, home], method);
    await resume(stopped);
    assert.deepEqual([(await machines())[0].id, await volumes()], [now[0].id, equipped], method);
  }
});

test('a batch that fails in part keeps its volumes in order, and up mends it at the same address', async (t) => {
  const { owner, volumes, addresses, heal, record } = await aLab(t, declared);
  await owner.succeed('add lab/compute');
  await owner.succeed('volume create lab/extra --size 12 --node compute002');
  const [home, all] = [await addresses(), await volumes()];
  owner.calls.on('launch', failing('quota', 'Over quota.'), { skip: 1 });
  await owner.fail('rebuild lab --batch 2');
  assert.deepEqual(
    (await volumes()).filter((line) => !line.endsWith('undefined')),
    all.filter((line) => !line.endsWith('compute002')),
  );
  await heal();
  await owner.succeed('up lab');
  assert.deepEqual([await volumes(), await addresses()], [all, home]);

  owner.calls.on('remove', failing('invalid', 'Protected.'), { skip: 1 });
  await owner.fail('rebuild lab');
  assert.deepEqual(await volumes(), all);
  await heal();
  await owner.succeed('rebuild lab');
  assert.deepEqual(
    record().wanted.flatMap(({ lastIp }) => lastIp ?? []),
    [],
  );
});

test('a saved plan goes stale when a volume moves, and does not touch one that was taken over', async (t) => {
  const { owner, planOf, volumes } = await aLab(t);
  await owner.succeed('volume create lab/data --size 10 --node compute002');
  await owner.succeed('volume backup lab/data --name nightly');
  await owner.succeed('volume detach lab/data');
  const rebuild = await planOf('rebuild lab/compute001');
  await owner.succeed('volume attach lab/data compute001');
  await assert.rejects(perform(owner.session(), `apply ${rebuild.id}`), /stale/);

  await owner.succeed('destroy lab');
  const restore = await planOf('volume restore lab/data nightly');
  await owner.succeed('up lab --name next');
  await owner.succeed('volume attach lab/data next/compute001');
  await owner.succeed('volume detach next/data');
  assert.match((await owner.fail(`apply ${restore.id}`)).message!, /next has taken data over/);
  assert.deepEqual(await volumes(), ['data 10 undefined']);
});

test('an update names volumes that are too small, spares what is no longer scratch, and takes a pool out', async (t) => {
  const { owner, rig, planOf, volumes, record } = await aLab(t, declared);
  owner.edit = (lab) => (lab.pools.compute.volumes = { data: { size: 20 }, tmp: { size: 11 } });
  const { changes, notes } = await planOf('up lab --update');
  assert.match(changes[0].text, /volumes: data 10 GB, tmp 11 GB scratch -> data 20 GB, tmp 11 GB/);
  assert.match(notes.join(), /smaller than 20 GB: compute001-data.*compute002-data/);
  await owner.succeed('up lab --update');
  await assert.rejects(planOf('up lab comptue=3 --update'), /no pool named comptue/);

  owner.edit = (lab) => (lab.pools = { other: { count: 1, size: rig.types[0] } });
  await owner.succeed('up lab --update');
  await changesNothing(owner, 'up lab --update');
  assert.deepEqual(
    record().template.pools.map(({ name }) => name),
    ['other'],
  );
  assert.deepEqual(
    await volumes(),
    equipped.map((line) => line.replace(/\w+$/, 'undefined')),
  );
});

test("a volume's device, labels and declared name are checked at planning", async (t) => {
  const { owner, planOf } = await aLab(t, declared);
  await owner.succeed('volume create lab/extra --size 10');
  await assert.rejects(planOf('volume create lab/extra --size 10 --tag a=b'), /Change it with/);
  await assert.rejects(planOf('volume attach lab/extra compute001 --device /dev/vdb'), /has compute001-data as/);
  assert.match((await planOf('volume set lab/compute001-data --name old')).notes.join(), /a new, blank one/);
});

test('an adopted node keeps its own size through a rebuild', async (t) => {
  const { owner, rig, nodes } = await aLab(t);
  await owner.succeed(`add lab/compute --name big --size ${rig.types[1]} --ip 10.0.0.50`);
  const id = owner.clusterId();
  await perform(owner.session(), 'forget lab');
  await perform(owner.session(), `adopt ${id} --cloud sim`);
  await owner.succeed('rebuild lab/big');
  const { name, type, privateIp, outdated } = (await nodes())[2];
  assert.deepEqual([name, type, privateIp, outdated], ['big', rig.types[1], '10.0.0.50', []]);
});
