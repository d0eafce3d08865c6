import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test, type TestContext } from 'node:test';
import { answerLine } from '../../../packages/core/src/app/answer.ts';
import { perform } from '../../../packages/core/src/app/instant-session.ts';
import { openSession } from '../../../packages/core/src/app/session.ts';
import { starter } from '../../../packages/core/src/config/starters.ts';
import { requireSupported } from '../../../packages/core/src/engine/plan/preflight.ts';
import { runOperation } from '../../../packages/core/src/engine/runner/operation.ts';
import { clearUpAfter } from '../../../packages/core/src/features/images/watcher.ts';
import { buildsOf } from '../../../packages/core/src/features/images/prebuild/builder.ts';
import { inventoryOf } from '../../../packages/core/src/features/setup/ansible/inventory.ts';
import { Grants } from '../../../packages/core/src/model/grants.ts';
import { definitionOf } from '../../../packages/core/src/providers/registry.ts';
import { demoRig } from '../../contract/providers/faults/demo-rig.ts';
import { failing } from '../../contract/providers/faults/interference.ts';
import { Owner } from '../../contract/providers/faults/owner.ts';
import { openLab } from '../../support/instant-lab.ts';
import { onDisk } from '../../support/on-disk.ts';
import { Sandbox } from '../../support/sandbox.ts';

const pools = (compute = 'count: 1', prebuild = true) =>
  `pools: {login: {count: 1, size: small}, compute: {size: large, groups: [desktop], prebuild: ${prebuild}, ${compute}}}`;

function aLab(t: TestContext, template = pools()) {
  const lab = openLab(t, template);
  const images = async () => (await lab.answer('image ls')).report.json.images;
  return {
    ...lab,
    images,
    names: async () => (await images()).map(({ name }) => name),
    async succeed(line: string) {
      const { state, message } = await lab.outcome(line);
      assert.equal(state, 'succeeded', `${line}: ${message}`);
      return message!;
    },
    /** What a setup would skip on each node of compute. */
    async skipped() {
      const nodes = (await lab.nodes()).filter(({ pool }) => pool === 'compute');
      const routeTo = () => ({ host: '', options: [] });
      const { _meta }: any = inventoryOf({ cluster: lab.record(), nodes, fresh: [], routeTo });
      return nodes.map(({ name }) => _meta.hostvars[name].muster_baked.join());
    },
  };
}

test('up shows the build and its cost, and the pool starts from the image until destroy removes it', async (t) => {
  const lab = aLab(t);
  const plan = await lab.said('up lab');
  assert.match(plan, /\+ +compute +prebuild the image lab-compute-\w{6}: install common, desktop on one \w+ large/);
  assert.match(plan, /\+0\.50 USD\/h[^]*worst case: 0\.90 USD\/h[^]*The builder for compute costs an estimated 0\.40/);
  assert.match(await lab.succeed('up lab'), /New nodes of compute start from the prebuilt image lab-compute-/);

  const [image, ...more] = await lab.images();
  assert.deepEqual([image.prebuilt, image.usedBy, more], [{ cluster: 'lab' }, ['lab'], []]);
  assert.deepEqual(await lab.skipped(), ['common,desktop']);
  assert.deepEqual(onDisk(lab.session.store).clusters.keys(), ['lab']);
  await assert.rejects(lab.run(`image rm ${image.name}`), /was prebuilt for lab.*take `prebuild` out/);
  assert.deepEqual(await lab.run('up lab'), []);

  assert.match(await lab.said('destroy lab'), new RegExp(`Erases: +the prebuilt image ${image.name}`));
  await lab.succeed('destroy lab');
  assert.deepEqual(await lab.images(), []);
});

test('an update builds only for what goes into the image, and a pool of no nodes keeps no old one', async (t) => {
  const lab = aLab(t, pools('count: 0'));
  await lab.succeed('up lab');
  let names = await lab.names();
  for (const [keys, builds] of [
    ['max: 5, tags: {a: b}, user_data: x, vars: {desktop_password: hunter2}', false],
    ['vars: {a: 1, b: 2}', true],
    ['vars: {b: 2, a: 1}, max: 3', false],
    ['image: debian-12', true],
    ['image: debian-12, disk: 40', true],
  ] as const) {
    lab.configure(pools(`count: 0, ${keys}`));
    assert.equal(/Erases: +the prebuilt image/.test(await lab.said('up lab --update')), builds, keys);
    await lab.succeed('up lab --update');
    const images = await lab.images();
    assert.deepEqual([images.length, images[0].name !== names[0]], [1, builds], keys);
    assert.equal(lab.record().resolution.pools[1]!.image, images[0].id);
    names = await lab.names();
  }
  lab.configure(pools('count: 0', false));
  await lab.succeed('up lab --update');
  assert.deepEqual(await lab.images(), []);
  assert.deepEqual(lab.record().resolution.pools[1], { name: 'compute', types: ['sim.large'], image: 'ubuntu-24.04' });
});

test('an old image goes with its last node, even if a policy removes that, and old nodes skip nothing', async (t) => {
  const keys = 'count: 2, max: 5, autoscale: true';
  const lab = aLab(t, pools(keys));
  await lab.succeed('up lab');
  const [old] = await lab.names();
  lab.configure(pools(`${keys}, vars: {a: 1}`));
  await lab.succeed('up lab compute=3 --update');
  assert.deepEqual(await lab.skipped(), ['', '', 'common,desktop']);

  await lab.succeed('rebuild lab/compute001');
  assert.equal((await lab.names()).length, 2);
  await perform({ ...lab.session, actor: 'policy:autoscale' }, 'rm lab/compute002');
  const names = await lab.names();
  assert.deepEqual([names.length, names.includes(old), lab.record().prebuilt!.length], [1, false, 1]);
});

test('a pool that is taken out takes its image along', async (t) => {
  const lab = aLab(t);
  await lab.succeed('up lab');
  lab.configure('pools: {login: {count: 1, size: small}}');
  await lab.succeed('up lab --update');
  assert.deepEqual(await lab.images(), []);
});

test("a person's image, and one that another cluster uses, are never removed", async (t) => {
  const lab = aLab(t, `network: {ssh_from: [203.0.113.0/24]}, ${pools()}`);
  await lab.succeed('image build mine --template lab --pool login');
  lab.configure(pools('count: 0, image: mine'));
  await lab.succeed('up lab');
  await assert.rejects(lab.run('image rm mine'), /mine is used by lab/);
  const [name] = await lab.names();
  lab.configure(pools(`count: 0, image: ${name}`, false));
  await lab.succeed('up lab --name other');

  lab.configure(pools('count: 0'));
  assert.match(await lab.said('up lab --update'), new RegExp(`${name} stays, since it is used by other`));
  await lab.succeed('up lab --update');
  assert.deepEqual(await lab.run('up lab'), []);
  assert.match(await lab.succeed('destroy lab'), new RegExp(`used by other. .*muster image rm ${name}`));
  assert.deepEqual(await lab.names(), [name, 'mine']);
});

test('without the image nodes start from the base and say so, and only up builds it', async (t) => {
  const lab = aLab(t);
  const missing = /lab\/compute has no prebuilt image yet.*`muster up lab` builds it/s;
  assert.match(await lab.said('up lab --no-setup'), missing);
  await lab.succeed('up lab --no-setup');
  assert.match((await lab.answer('ls')).report.warnings.join(), missing);
  for (const line of ['scale lab compute=2', 'add lab/compute', 'rebuild lab/compute001']) {
    assert.match(await lab.said(line), missing, line);
    await lab.succeed(line);
  }
  assert.deepEqual(await lab.images(), []);
  assert.doesNotMatch(await lab.said('add lab/compute'), /prebuilt from/);
  await lab.succeed('up lab');
  for (const line of ['add lab/compute', 'scale lab compute=9'])
    assert.match(await lab.said(line), /, prebuilt from \w/);
  await lab.succeed('add lab/compute');
  assert.deepEqual(await lab.skipped(), ['', '', '', 'common,desktop']);
});

test('an adopted cluster finds its image again, and builds none', async (t) => {
  const lab = aLab(t);
  await lab.succeed('up lab');
  const [{ id }] = await lab.images();
  await lab.run('forget lab');
  assert.deepEqual((await lab.images())[0].prebuilt, { cluster: null });
  await lab.run('adopt lab');
  assert.match(await lab.said('destroy lab'), /Erases: +the prebuilt image/);
  assert.deepEqual((await lab.plan('up lab')).plan.effects.starts, []);
  await lab.succeed('up lab');
  assert.equal(lab.record().resolution.pools[1]!.image, id);
});

test("a budget and a member's limits count the builder, and its image needs no right to erase", async (t) => {
  const lab = aLab(t, `budget: {hourly: 0.3}, ${pools('count: 0')}`);
  await assert.rejects(lab.run('up lab'), /to 0\.50 USD an hour, which is 0\.20 USD over its budget/);
  const member = (limits: object): any => {
    const none = { maxNodes: null, templates: ['*'], pools: null, sizes: null, maxVolumeGb: null, maxHourly: null };
    const rule: any = { clusters: ['*'], can: ['view', 'up', 'update', 'destroy'], ...none, ...limits };
    const grants = new Grants([rule]);
    return { ...lab.session, member: { id: 'test', grants, idOf: (actor) => actor, permissionFor: () => 'up' } };
  };
  lab.configure(pools('count: 0'));
  await assert.rejects(lab.plan('up lab', member({ sizes: ['small'] })), /compute the size large/);
  await assert.rejects(lab.plan('up lab', member({ maxHourly: { amount: 0.3, currency: 'USD' } })), /max_hourly/);
  await lab.succeed('up lab');
  assert.equal((await lab.plan('destroy lab', member({}))).plan.effects.erases.at(-1).kind, 'prebuilt image');
});

test('a builder gets no secret but those that Ansible logs in with', async (t) => {
  const keys = 'vars: {a: 1, db_password: x}, secret_vars: {key: KEY, ansible_become_password: SUDO}, user_data: x';
  const { plan } = await aLab(t, pools(`count: 0, ${keys}`)).plan('up lab');
  const { vars, secretVars, userData } = buildsOf(plan)[0]!.cluster.template.pools[0]!;
  assert.deepEqual([vars, secretVars, userData], [{ a: 1 }, { ansible_become_password: 'SUDO' }, null]);
});

test('what cannot be prebuilt is refused by up and by check', async (t) => {
  const lab = aLab(t);
  for (const [template, refusal] of [
    [pools('count: 0, image: windows-2022'), /runs Windows/],
    [`setup: {playbook: site.yml}, ${pools()}`, /its own setup\.playbook.*image build NAME --template lab --pool/],
    [pools().replace('[desktop]', '[]'), /nothing to install/],
    [pools().replace('desktop', 'desktp'), /no group named desktp/],
  ] as const) {
    lab.configure(template);
    const message = new RegExp(`^lab\\.pools\\.compute\\.prebuild: .*${refusal.source}`);
    await assert.rejects(lab.run('up lab'), { kind: 'config', message });
    assert.match((await lab.answer('check')).report.json.checks.at(-1).message, message);
  }
  lab.configure(pools());
  const cloud = { name: 'zurich', provider: 'cloudscale', settings: {} };
  await assert.rejects(
    requireSupported(lab.session, cloud, lab.session.config().templates[0]!),
    /compute\.prebuild: zurich is on cloudscale.*makes no images/,
  );
});

function anOwner(t: TestContext) {
  const rig = demoRig({ after });
  const owner = new Owner(t, rig);
  const compute = { count: 1, size: 'large', groups: ['desktop'], prebuild: true, vars: {} };
  owner.edit = (lab) => (lab.pools = { login: { count: 1, size: 'small' }, compute });
  const records = () => onDisk(owner.session().store).clusters;
  return {
    rig,
    owner,
    compute,
    records,
    machines: async () => (await rig.machines()).map(({ node }) => node).toSorted(),
    async images() {
      const { report }: any = await answerLine(owner.session(), 'image ls');
      return report.json.images.map(({ state }) => state);
    },
    /** The runner dies once the launches of the builder and of login have taken effect. It frees its locks, as the kernel would. */
    async crash(line: string) {
      const session = owner.session();
      const locks: any[] = [];
      const lockCluster = session.store.lockCluster.bind(session.store);
      session.store.lockCluster = async (...args) => locks[locks.push(await lockCluster(...args)) - 1];
      const operation = await owner.attempt(line, async ({ id, journal, actor }) => {
        await journal.append({ type: 'started', pid: process.pid, actor });
        await new Promise<void>((die) => {
          let launches = 0;
          owner.calls.on('launch', (proceed) => proceed().then(() => new Promise(() => ++launches === 2 && die())));
          void runOperation(session, { id, journal });
        });
      });
      for (const lock of locks) await lock.release();
      owner.calls.clear();
      assert.equal(operation.state, 'interrupted');
      return operation;
    },
  };
}

test('a failed build leaves no builder and a working cluster, and resume builds again', async (t) => {
  const { owner, rig, records, machines, images } = anOwner(t);
  rig.settings = () => ({ fail: 'image' });
  const { id, state, message } = await owner.fail('up lab');
  assert.equal(state, 'partial');
  assert.match(message!, /simulated fault[^]*The builder is removed[^]*has no prebuilt image yet/);
  assert.deepEqual([await machines(), records().keys()], [['compute001', 'login001'], ['lab']]);
  rig.settings = () => ({});
  await owner.succeed(`resume ${id}`);
  assert.deepEqual([await images(), await machines()], [['ready'], ['compute001', 'login001']]);
});

test('the other pools start during the build, and a stopped build leaves no builder', async (t) => {
  const { owner, rig, machines, images, records } = anOwner(t);
  const capture = async (proceed) => {
    for (let tries = 0; tries < 100 && !(await machines()).includes('login001'); tries++) await rig.clock.sleep(1000);
    owner.timeOut();
    await rig.clock.sleep(1000);
    return proceed();
  };
  owner.calls.on('imaging.capture', capture, { times: 1 });
  assert.equal((await owner.fail('up lab')).state, 'failed');
  assert.deepEqual([await machines(), records().keys()], [['login001'], ['lab']]);
  await owner.succeed('up lab');
  assert.deepEqual([await images(), await machines()], [['ready'], ['compute001', 'login001']]);
});

test("a pool starts as soon as its image is captured, before the builder's network has gone", async (t) => {
  const { owner, rig, machines } = anOwner(t);
  let seen: string[] = [];
  owner.calls.on('tearDown', async (proceed) => {
    for (let tries = 0; tries < 100 && !(seen = await machines()).includes('compute001'); tries++)
      await rig.clock.sleep(1000);
    return proceed();
  });
  await owner.succeed('up lab');
  assert.deepEqual(seen, ['compute001', 'login001']);
});

test("a killed runner's builder is removed by the watcher, by resume, by up and by destroy", async (t) => {
  for (const way of ['watcher', 'resume', 'up lab', 'destroy lab']) {
    const { owner, crash, machines, records } = anOwner(t);
    const { id } = await crash('up lab');
    assert.equal(records().keys().length, 2);
    if (way === 'watcher') await clearUpAfter(owner.session(), id);
    else await owner.succeed(way === 'resume' ? `resume ${id}` : way);
    const left = { watcher: ['login001'], 'destroy lab': [] }[way] ?? ['compute001', 'login001'];
    assert.deepEqual([await machines(), records().keys()], [left, left.length > 0 ? ['lab'] : []], way);
    const entries = await owner.session().store.entriesOf(id);
    const tokens = (isBuilders: boolean) =>
      entries.flatMap((entry) => (entry.type === 'intent' && !!entry.builder === isBuilders ? entry.token : []));
    assert.ok(!tokens(true).some((token) => tokens(false).includes(token)), "the builder's launch is not repeated");
    if (left.length === 2) assert.equal(records().get('lab')!.earlier, undefined, 'compute001 is from the image');
  }
});

test('an image that cannot be deleted is reported, and keeps no network', async (t) => {
  const { owner, rig, compute, images } = anOwner(t);
  compute.count = 0;
  await owner.succeed('up lab');
  owner.calls.on('imaging.remove', failing('auth', 'Not allowed.'));
  compute.vars = { a: 1 };
  assert.match((await owner.succeed('up lab --update')).message!, /could not be deleted.*\n`muster up lab` tries/);
  const { id, message } = await owner.fail('destroy lab');
  assert.match(message!, /Not allowed\.\n.*muster image rm lab-compute-/);
  assert.deepEqual([await rig.leftovers(), await images()], [[], ['ready', 'ready']]);
  owner.calls.clear();
  await owner.succeed(`resume ${id}`);
  assert.deepEqual(await images(), []);
});

test("each provider's autoscale starter has workers that start at none, autoscale and are prebuilt", async (t) => {
  for (const provider of ['demo', 'aws', 'local']) {
    const { session } = aLab(t);
    const locations = { ...session.locations, namedConfig: join(session.store.home, 'starter.yaml') };
    const text = starter({ scheduler: 'slurm', autoscales: true, provider: definitionOf(provider) as any, key: 'key' });
    writeFileSync(locations.namedConfig, text);
    const { templates, clouds, problems } = openSession({ actor: 'test', runnerScript: '', locations }).config();
    const { count, max, autoscale, prebuild, groups } = templates[0]!.pools[1]!;
    assert.deepEqual(
      [problems, count, max! > 0, !!autoscale, prebuild, groups],
      [[], 0, true, true, true, ['slurm_worker']],
    );
    await requireSupported(session, clouds[0]!, templates[0]!);
  }
});

test('the autoscale starter works as written, and says that it needs a ticker', async (t) => {
  const user = new Sandbox(t);
  assert.match((await user.run('init autoscale')).stdout, /muster up lab[^]*muster tick\s+--watch/);
  assert.match((await user.run('check')).stdout, /ok +template lab/);
  assert.match((await user.run('up lab --plan')).stdout, /compute +prebuild the image .*slurm_worker/);
});
