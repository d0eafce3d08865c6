import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test, type TestContext } from 'node:test';
import { answerLine } from '../../packages/core/src/app/answer.ts';
import { VirtualClock } from '../../packages/core/src/base/virtual-clock.ts';
import { noEffects } from '../../packages/core/src/engine/effects/steps.ts';
import type { Hooks } from '../../packages/core/src/engine/hooks.ts';
import { awsRig } from '../contract/providers/faults/aws-rig.ts';
import { azureRig } from '../contract/providers/faults/azure-rig.ts';
import { openstackRig } from '../contract/providers/faults/openstack-rig.ts';
import { Owner } from '../contract/providers/faults/owner.ts';
import type { FaultRig } from '../contract/providers/faults/rig.ts';
import { aStandIn } from '../fakes/openstack/stand-in/server.ts';
import { onDisk, recordsIn } from '../support/on-disk.ts';
import { demoConfig, eventually, Sandbox } from '../support/sandbox.ts';

const noBake: Hooks = { steps: { bake: { run: async () => undefined, effects: () => noEffects, cost: () => 'none' } } };

/** The stand-ins' addresses may be real people's, so nothing is run on a builder, and no plan that launches has a setup. */
class OfflineOwner extends Owner {
  override session() {
    const session = super.session();
    const registry = { ...session.registry, hooks: async () => [noBake, ...(await session.registry.hooks())] };
    return { ...session, registry, connector: () => () => assert.fail('A node was to be reached.') };
  }
}

function aLab(t: TestContext, rig: FaultRig) {
  const owner = new OfflineOwner(t, rig);
  writeFileSync(join(owner.sandbox.folder, '.ssh', 'id_ed25519'), '');
  const pool: any = { count: 0, groups: ['common'], prebuild: true };
  owner.edit = (lab) => Object.assign(lab.pools.compute, pool);
  const report = async (line: string) => ((await answerLine(owner.session(), line)) as any).report.json;
  return {
    owner,
    pool,
    images: async () => (await report('image ls')).images,
    resolved: () => onDisk(owner.session().store).clusters.get('lab')!.resolution.pools[0]!,
  };
}

const aws = await awsRig({ after });
const rigs = [
  aws,
  await azureRig({ after }),
  await openstackRig({ after }, await aStandIn(), new VirtualClock(Date.now())),
];

for (const rig of rigs) {
  test(`${rig.cloud.provider}: a prebuilt image is used, kept, replaced and removed`, async (t) => {
    const { owner, pool, images, resolved } = aLab(t, rig);
    const before = await rig.leftovers();
    await owner.succeed('up lab');
    const [first] = await images();
    assert.deepEqual([resolved().image, resolved().baked, await rig.machines()], [first.id, ['common'], []]);
    const { base } = resolved();

    pool.max = 4;
    await owner.succeed('up lab --update');
    assert.deepEqual([await images(), resolved().image], [[first], first.id]);

    pool.vars = { time_zone: 'Asia/Tokyo' };
    await owner.succeed('up lab --update');
    const [second, ...more] = await images();
    assert.deepEqual([second.key !== first.key, more, resolved().image, resolved().base], [true, [], second.id, base]);

    await owner.succeed('scale lab compute=1 --no-setup');
    pool.prebuild = false;
    await owner.succeed('up lab --update --no-setup');
    assert.deepEqual([(await images())[0].usedBy, resolved().image], [['lab'], base]);
    await owner.succeed('scale lab compute=0 --no-setup');
    assert.deepEqual(await images(), []);

    pool.prebuild = true;
    await owner.succeed('up lab --update');
    await owner.succeed('scale lab compute=1 --no-setup');
    await owner.succeed('destroy lab');
    assert.deepEqual([await images(), await rig.leftovers()], [[], before]);
  });
}

test('aws: another size builds nothing, and a smaller disk or another architecture does', async (t) => {
  const { owner, pool, resolved } = aLab(t, aws);
  pool.disk = 64;
  await owner.succeed('up lab');
  const first = resolved();
  pool.size = aws.types[1];
  await owner.succeed('up lab --update');
  assert.equal(resolved().image, first.image);
  pool.disk = 32;
  await owner.succeed('up lab --update');
  assert.notEqual(resolved().image, first.image);
  pool.size = 'm6g.large';
  await owner.succeed('up lab --update');
  const { image, base } = resolved();
  assert.ok(base !== undefined && base !== first.base && image !== first.image);
  await owner.succeed('destroy lab');
});

test('aws: the autoscale starter passes the check', async (t) => {
  const user = new Sandbox(t, undefined, aws.env);
  writeFileSync(join(user.folder, '.ssh', 'id_ed25519'), '');
  await user.run('init autoscale --provider aws');
  assert.match((await user.run('check')).stdout, /ok +template lab/);
  assert.match((await user.run('up lab --plan', 2)).stderr, /ssh_from is empty/);
});

test('the watcher removes the builder of a runner that is killed, and a tick starts nodes from the image', async (t) => {
  const compute = 'count: 0, max: 2, groups: [common], autoscale: true, prebuild: true';
  const user = new Sandbox(t, demoConfig({ cloud: 'speed: 1', compute }));
  const records = () => readdirSync(join(user.home, 'clusters')).filter((name) => name.endsWith('.json'));
  const [{ id, pid }] = (await user.json('up lab --yes --detach')).operations;
  await eventually(async () => assert.match((await user.run(`logs ${id}`)).stdout, /: start compute/));
  process.kill(pid, 'SIGKILL');
  await eventually(() => assert.deepEqual(records(), ['lab.json']));

  user.configure(demoConfig({ compute }));
  await user.run(`resume ${id} --yes`);
  await eventually(async () => {
    await user.run('tick');
    assert.equal((await user.states('lab')).compute001, 'running');
  }, 300_000);
  const [image, ...more] = (await user.json('image ls')).images;
  const { machines } = recordsIn(user.home, 'simulated/sim').get(recordsIn(user.home, 'clusters').get('lab').id);
  assert.deepEqual([machines.at(-1).image, more], [image.id, []]);
});
