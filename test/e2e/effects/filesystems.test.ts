import assert from 'node:assert/strict';
import { test } from 'node:test';
import { perform } from '../../../packages/core/src/app/instant-session.ts';
import { MusterError } from '../../../packages/core/src/base/errors.ts';
import { startOperation } from '../../../packages/core/src/engine/start.ts';
import { hooks } from '../../../packages/core/src/features/filesystems/hooks.ts';
import type { SharedMount } from '../../../packages/core/src/model/filesystem.ts';
import { DemoProvider } from '../../../packages/core/src/providers/demo/provider.ts';
import { DemoState } from '../../../packages/core/src/providers/demo/state.ts';
import { openLab } from '../../support/instant-lab.ts';

type Lab = ReturnType<typeof openLab>;

/** A GB costs 0.001 an hour, and nothing else costs anything. */
const prices = `prices: {small: 0}, other_prices: {disk_gb_month: 0, address_hour: 0, nat_hour: 0, filesystem_gb_month: 0.73}`;
const having = (filesystems: string, pool = '') =>
  `pools: {compute: {count: 2, size: small${pool}}}, filesystems: {${filesystems}}`;
const data = 'data: {mount: /data}';

const stored = ({ session, clock }: Lab) => new DemoState('sim', { home: session.store.home, clock }).filesystems;
const json = async (lab: Lab, line: string) => (await lab.answer(line)).report.json;
const listed = async (lab: Lab) =>
  (await json(lab, 'volume ls')).volumes.map(
    ({ name, shared, kept }) => `${name}${shared.connected ? ' connected' : ''}${kept ? ' kept' : ''}`,
  );

async function succeed(lab: Lab, line: string) {
  const { state, message } = await lab.outcome(line);
  assert.equal(state, 'succeeded', message ?? line);
}

async function fill(lab: Lab, sizeGb: number) {
  const [filesystem] = await stored(lab).getMany();
  await stored(lab).put(filesystem.key, { ...filesystem, sizeGb });
}

test('an elastic one is priced by what it holds, outlasts its cluster, and goes to the next of that name', async (t) => {
  const lab = openLab(t, having(data), prices);
  assert.match(await lab.said('up lab'), /billed by what it holds, at 0\.73 USD a month for each GB/);
  await succeed(lab, 'up lab');
  const destroy = await lab.plan('destroy lab');
  await fill(lab, 500);
  assert.equal((await lab.rate()).amount, 0.5);
  assert.deepEqual((await json(lab, 'cost --waste')).waste, []);

  // Its growth has made no plan stale.
  await startOperation(lab.session, destroy);
  // Only the store's note can tell of it now.
  lab.configure(having(''));
  assert.deepEqual(await listed(lab), ['data kept']);
  assert.equal((await json(lab, 'ls')).keptVolumes[0].rate.hourly.amount, 0.5);
  assert.equal((await json(lab, 'cost --waste')).waste[0].what, '500 GB file system');
  await lab.clock.sleep(2 * 3_600_000);
  assert.equal(Math.round((await json(lab, 'cost')).spent.amount), 1);

  lab.configure(having(data));
  assert.equal((await lab.plan('up lab')).plan.effects.takes[0].name, 'data');
  await succeed(lab, 'up lab');
  assert.deepEqual([await listed(lab), (await json(lab, 'ls')).keptVolumes], [['data connected'], []]);
  assert.equal((await json(lab, 'show lab')).filesystems[0].sizeGb, 500);

  const { plan } = await lab.plan('destroy lab --delete-volumes');
  assert.deepEqual([plan.nameToType, plan.effects.erases.at(-1).name], ['lab', 'data']);
  await succeed(lab, 'destroy lab --delete-volumes');
  assert.deepEqual(await stored(lab).keys(), []);
});

test('an update adds and drops one, and only `volume rm` then deletes its data', async (t) => {
  const lab = openLab(t, having(''), prices);
  await succeed(lab, 'up lab');
  const update = async (filesystems: string, flags = '') => {
    lab.configure(having(filesystems));
    await succeed(lab, `up lab --update${flags}`);
    return listed(lab);
  };
  assert.deepEqual(await update(data), ['data connected']);
  const keys = await stored(lab).keys();
  await succeed(lab, 'scale lab compute=0 --delete-volumes');
  await assert.rejects(lab.run('volume rm lab/data'), /lab mounts the file system data/);

  assert.deepEqual(await update('', ' --no-setup'), ['data connected']);
  await assert.rejects(lab.run('volume rm lab/data'), /`muster up lab` removes/);
  await succeed(lab, 'up lab');
  assert.deepEqual([await listed(lab), await update(data), await update('')], [['data'], ['data connected'], ['data']]);
  assert.deepEqual(await stored(lab).keys(), keys);

  await lab.run('forget lab');
  await lab.run('adopt lab');
  assert.equal((await json(lab, 'show lab')).filesystems[0].state, 'kept');
  await succeed(lab, 'volume rm lab/data');
  assert.deepEqual(await stored(lab).keys(), []);
});

test('what a file system cannot do is refused by name, and a sized one grows within the budget', async (t) => {
  const lab = openLab(t, `${having(`${data}, apps: {mount: /apps, size: 100}`)}, budget: {hourly: 0.5}`, prices);
  await succeed(lab, 'up lab');
  const refused = {
    'attach lab/data compute001': /cannot attach lab\/data, which is a file system/,
    'detach lab/data': /cannot detach/,
    'backup lab/data': /cannot back up/,
    'restore lab/data nightly': /cannot restore/,
    'set lab/data --size 5': /grows with its data/,
    'set lab/apps --type other': /cannot change the type/,
    'set lab/apps --name other': /lab mounts the file system apps/,
    'set lab/apps --size 600': /over its budget/,
    'create lab/data --size 1': /is a file system/,
  };
  for (const [line, words] of Object.entries(refused)) await assert.rejects(lab.run(`volume ${line}`), words, line);
  await succeed(lab, 'volume set lab/apps --size 200');
  assert.equal((await lab.rate()).amount, 0.201);

  await succeed(lab, 'volume create lab/disk --size 1');
  lab.configure(having('disk: {mount: /disk}'));
  await assert.rejects(lab.run('up lab --update'), /lab\/disk is a volume/);
});

test('only `up` replaces one that was deleted outside Muster', async (t) => {
  const lab = openLab(t, having(data), prices);
  await succeed(lab, 'up lab');
  await stored(lab).delete((await stored(lab).keys())[0]);
  const { filesystems, state, reason } = await json(lab, 'show lab');
  assert.deepEqual(
    [filesystems[0].state, state, reason],
    ['missing', 'degraded', 'not set up, file system data missing'],
  );
  await assert.rejects(lab.run('scale lab compute=3'), /lists no file system lab\/data/);
  await succeed(lab, 'scale lab compute=1');
  assert.match(await lab.said('up lab'), /data is missing from the cloud/);
  await succeed(lab, 'up lab');
  assert.deepEqual(await listed(lab), ['data connected']);
});

test('a kept one is given to a cluster of another name, with its data and its cost', async (t) => {
  const lab = openLab(t, having(data), prices);
  await succeed(lab, 'up lab --name old');
  await fill(lab, 500);
  lab.configure(having(''));
  await succeed(lab, 'up lab');
  await assert.rejects(lab.run('volume attach old/data lab'), /belongs to a cluster that still exists/);
  await succeed(lab, 'destroy old');

  const removal = await lab.plan('volume rm old/data');
  await succeed(lab, 'volume set old/data --name spared');
  await startOperation(lab.session, removal);
  await succeed(lab, 'volume set old/spared --name data');

  const { takes } = (await lab.plan('volume attach old/data lab')).plan.effects;
  assert.deepEqual([takes.length, takes[0].asked, takes[0].owner.name], [1, true, 'old']);
  await succeed(lab, 'volume attach old/data lab');
  assert.deepEqual([(await lab.rate()).amount, (await json(lab, 'ls')).keptVolumes], [0.5, []]);
  lab.configure(having(data));
  await succeed(lab, 'up lab --update');
  assert.deepEqual([await listed(lab), (await lab.rate()).amount], [['data connected'], 0.5]);
});

test('one that its cluster declares is no waste while it lacks its mount targets', async (t) => {
  const lab = openLab(t, having(data), prices);
  await succeed(lab, 'up lab');
  const [filesystem] = await stored(lab).getMany();
  await stored(lab).put(filesystem.key, { ...filesystem, networkOf: null });
  assert.match((await json(lab, 'show lab')).reason, /file system data not connected/);
  assert.deepEqual((await json(lab, 'cost --waste')).waste, []);
});

test('a listing that lags makes no second one', async (t) => {
  const lab = openLab(t, having(data), prices);
  await succeed(lab, 'up lab');
  const [{ key }] = await stored(lab).getMany();
  const open = t.mock.method(DemoProvider.prototype, 'filesystems');
  const real = await (await lab.session.clouds.open(lab.record().cloud)).filesystems!();
  open.mock.mockImplementation(async () => ({ ...real, list: async () => [] }));
  await succeed(lab, 'up lab');
  assert.deepEqual(await stored(lab).keys(), [key]);
});

test('an account with no right to list them works until a plan needs one', async (t) => {
  const asked = t.mock.method(DemoProvider.prototype, 'filesystems', async () => {
    throw new MusterError('auth', 'No right to list file systems.');
  });
  const lab = openLab(t, having('old: {mount: /old, nfs: "nas:/old"}', ', volumes: {disk: {size: 1}}'), prices);
  for (const line of ['up lab', 'ls', 'volume ls', 'destroy lab', 'cost', 'cost --waste']) await lab.run(line);
  assert.equal(asked.mock.callCount(), 0);

  lab.configure(having(data));
  assert.equal((await json(lab, 'volume ls')).volumes.length, 2);
  await assert.rejects(lab.run('up lab'), /No right to list/);
});

test('the nodes are given every origin, and a mount target in a zone that their launch opened', async (t) => {
  const others = 'old: {mount: /old, nfs: "nas:/old", options: [timeo=5]}, fast: {mount: /fsx, lustre: fs-1}';
  const lab = openLab(t, having(`${data}, ${others}`, ', zones: any'), `${prices}, capacities: {sim-1a: 1}`);
  let mounts: SharedMount[] = [];
  const { registry } = lab.session;
  const all = [...(await registry.hooks()), { afterStage: mountAfterLaunch }];
  async function mountAfterLaunch(run, stage) {
    if (stage.some(({ kind }) => kind === 'launch')) mounts = await hooks.sharedMounts!(run);
  }
  t.mock.method(registry, 'hooks', async () => all);
  await perform(lab.session, 'up lab');

  const [managed, nfs, lustre] = mounts;
  const zones = (await lab.nodes()).map(({ zone }) => zone);
  assert.deepEqual([new Set(zones).size, Object.keys(managed.byZone!)], [2, zones]);
  assert.deepEqual([nfs.source, nfs.options[0], nfs.options.at(-1)], ['nas:/old', 'hard', 'timeo=5']);
  assert.equal(lustre.type, 'lustre');
});
