import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOperation } from '../../../packages/core/src/engine/start.ts';
import { perform } from '../../../packages/core/src/app/instant-session.ts';
import { needsApproval } from '../../../packages/core/src/engine/effects/enforce.ts';
import { onDisk } from '../../support/on-disk.ts';
import { labWithRules } from './members.ts';

const hour = 3_600_000;
const pools = 'pools: {login: {count: 1, size: small}, compute: {count: 2, size: small}}';
const all = 'clusters: ["*"], can: [view, up, update, scale, add, rm, rebuild, set, power, volume]';
const refused = (message: RegExp) => ({ kind: 'refused', message });

/** The command that a refusal gives. */
async function adviceOf(refusal: Promise<unknown>): Promise<string> {
  const { message } = (await refusal.then(assert.fail as any, (error) => error)) as Error;
  return /`muster ([^`]+)`/.exec(message)?.[1] ?? assert.fail(message);
}

test("erasing shared data or a volume needs `erase`, but for a destroyed cluster's root disks", async (t) => {
  const template = `pools: {files: {count: 1, size: small, groups: nfs_server},
    compute: {count: 2, size: small, volumes: {data: {size: 5}, tmp: {size: 5, scratch: true}}}}`;
  const lab = labWithRules(t, template, [all, 'clusters: [lab], can: [destroy]']);
  await lab.run('up lab');
  for (const line of ['scale lab files=0', 'rm lab/files001', 'rebuild lab/files001'])
    await assert.rejects(lab.ada(`${line} --erase-shared`), refused(/erase \/home.*`erase`.*power off lab\/files001/));
  for (const line of ['rm lab/compute001', 'destroy lab'])
    await assert.rejects(lab.ada(`${line} --delete-volumes`), refused(/compute001-data.*`erase`.*leave out/));
  await lab.ada('scale lab compute=1');
  await lab.plan('destroy lab', await lab.as());
  lab.setRules([all, 'clusters: [lab], can: [erase]']);
  await lab.ada('scale lab files=0 --erase-shared');
  assert.deepEqual(
    (await lab.nodes()).map(({ name }) => name),
    ['compute001'],
  );
});

test('--force needs `jobs` or `destroy` where it interrupts a node that has a scheduler', async (t) => {
  const template = `pools: {login: {count: 1, size: small, groups: slurm_master}, plain: {count: 1, size: small},
    compute: {count: 3, size: small, groups: slurm_worker}}`;
  const lab = labWithRules(t, template, [all]);
  await lab.run('up lab');
  for (const line of ['scale lab compute=2', 'power off lab/compute', 'rebuild lab/compute001'])
    await assert.rejects(lab.ada(`${line} --force`), refused(/jobs on compute00.*`jobs`.*Leave out --force/), line);
  await lab.ada('power off lab/plain --force');
  await lab.ada('scale lab compute=2');
  for (const [index, right] of ['jobs', 'destroy'].entries()) {
    lab.setRules([all, `clusters: [lab], can: [${right}]`]);
    await lab.ada(`scale lab compute=${1 - index} --force`);
  }
  assert.equal((await lab.nodes()).length, 2);
});

test("another cluster's data needs `volume` on that cluster, and a cluster's own kept volume does not", async (t) => {
  const mine = 'clusters: [mine], can: [volume]';
  const template = 'pools: {login: {count: 1, size: small, volumes: {data: {size: 5}}}}';
  const lab = labWithRules(t, template, [mine, 'clusters: [lab], can: [view, up]']);
  for (const line of ['up lab', 'up lab --name mine', 'volume backup lab/login001-data --name monday'])
    await lab.run(line);
  const copy = 'volume create mine/copy --from-backup monday';
  await assert.rejects(lab.ada(copy), refused(/backup of lab.*change volumes of lab/));
  for (const line of ['destroy lab', 'volume set mine/login001-data --name own']) await lab.run(line);
  await assert.rejects(lab.ada('volume attach lab/login001-data mine/login001'), refused(/change volumes of lab/));
  assert.equal((await lab.plan('up lab', await lab.as())).plan.effects.takes.length, 1);
  await lab.ada('up lab');
  lab.setRules([mine, 'clusters: [lab], can: [volume], approval: true']);
  assert.equal(await needsApproval(await lab.as(), await lab.plan(copy, await lab.as())), true);
});

test('rules and approval hold under the lock, and a plan that shows no effects is not started', async (t) => {
  const bob = 'users: [U0BOB], clusters: [lab], can: [scale]';
  const lab = labWithRules(t, pools, [all]);
  await lab.run('up lab');
  const proposal = await lab.plan('scale lab compute=4', await lab.as());
  const start = async (approver?: string, plan = proposal.plan) =>
    startOperation(await lab.as('U0ADA', approver), { ...proposal, plan });
  await assert.rejects(start(undefined, { ...proposal.plan, effects: undefined }), { kind: 'stale' });
  lab.setRules([`${all}, max_nodes: 4`]);
  await assert.rejects(start(), refused(/max_nodes/));
  lab.setRules([`${all}, approval: true`, `${bob}, max_nodes: 4`]);
  for (const approver of [undefined, 'U0ADA']) await assert.rejects(start(approver), refused(/second person/));
  await assert.rejects(start('U0BOB'), refused(/max_nodes/));
  assert.equal((await lab.nodes()).length, 3);
  lab.setRules([`${all}, approval: true`, bob]);
  await start('U0BOB');
  assert.equal((await lab.nodes()).length, 5);
});

test('one rule must allow all of a plan, and the most generous counts', async (t) => {
  const lab = labWithRules(t, pools, [`${all}, max_nodes: 4, sizes: ["*"]`, `${all}, max_nodes: 9, approval: true`]);
  await lab.run('up lab');
  const approval = async (line: string) => needsApproval(await lab.as(), await lab.plan(line, await lab.as()));
  assert.deepEqual([await approval('scale lab compute=3'), await approval('scale lab compute=8')], [false, true]);
  await assert.rejects(lab.ada('scale lab compute=9'), refused(/at most 9/));
  await lab.run('scale lab compute=3');
  await assert.rejects(lab.ada('add lab/compute --size large'), refused(/sizes/));
});

test('`max_nodes` limits growth, and not the return of a node that a larger cluster has lost', async (t) => {
  const lab = labWithRules(t, pools, [`${all}, max_nodes: 2`]);
  await lab.run('up lab');
  const provider = await lab.session.clouds.open(lab.record().cloud);
  await provider.remove(lab.record(), [(await lab.node('compute002')).id!]);
  await lab.clock.sleep(10_000);
  await lab.ada('up lab');
  assert.equal((await lab.node('compute002')).state, 'running');
  await assert.rejects(lab.ada('scale lab compute=3'), refused(/max_nodes/));
});

test('`templates` limits what new clusters come from, and what is listed', async (t) => {
  const lab = labWithRules(t, pools, [`${all}, templates: [small-*]`]);
  const listed = async () => (await lab.answer('templates', await lab.as())).report.json.templates.length;
  await assert.rejects(lab.ada('up lab --name mine'), /no template/);
  assert.equal(await listed(), 0);
  lab.setRules(['clusters: [mine], can: [up]', 'clusters: [class-*], can: [up], templates: [l*]']);
  await assert.rejects(lab.ada('up lab --name mine'), refused(/templates/));
  await lab.ada('up lab --name class-1');
  assert.equal(await listed(), 1);
});

test("`pools` limits whose nodes are touched, but for a template's own counts and `destroy`", async (t) => {
  const lab = labWithRules(t, pools, [`${all.replace('view', 'destroy')}, pools: [comp*]`]);
  await assert.rejects(lab.ada('up lab login=2'), refused(/lab\/login.*pools/));
  await lab.ada('up lab compute=3');
  for (const line of [
    'scale lab login=2',
    'rm lab/login001',
    'power off lab',
    'rebuild lab/login001',
    'set lab --tag a=b',
    'volume create lab/data --size 1 --node login001',
  ])
    await assert.rejects(lab.ada(line), refused(/lab\/login.*pools/), line);
  for (const line of ['scale lab compute=1', 'power off lab/compute', 'destroy lab'])
    assert.equal((await lab.ada(line)).length, 1);
});

test("`sizes` is by default the pool's own, and counts fallbacks but not replacements", async (t) => {
  const lab = labWithRules(t, 'pools: {login: {count: 1, size: small}, compute: {count: 1, size: [small, large]}}', [
    all,
  ]);
  await lab.ada('up lab');
  for (const line of ['set lab/login001 --size large --force', 'add lab/login --size large'])
    await assert.rejects(lab.ada(line), refused(/size large.*the pool's own, small/), line);
  await lab.ada('set lab/compute001 --size large --force');
  lab.setRules([`${all}, sizes: [sim.sm*]`]);
  await assert.rejects(lab.ada('scale lab compute=2'), refused(/size large.*only sim\.sm\*/));
  for (const line of ['scale lab login=2', 'rebuild lab/compute001', 'power off lab', 'power on lab'])
    assert.equal((await lab.ada(line)).length, 1, line);
});

test('a file system is taken, grown and erased under the rights and limits of a volume', async (t) => {
  const mine = 'clusters: [lab], can: [view, volume, destroy]';
  const lab = labWithRules(t, `${pools}, filesystems: {data: {mount: /data, size: 100}}`, []);
  for (const line of ['up lab --name old', 'destroy old', 'volume set old/data --name more', 'up lab'])
    await lab.run(line);
  lab.setRules([mine, 'clusters: [old], can: [view]']);
  await assert.rejects(lab.ada('volume attach old/more lab'), refused(/takes the data of a volume of old/));
  await assert.rejects(lab.ada('volume set lab/data --size 1001'), refused(/max_volume_gb/));
  await assert.rejects(lab.ada('destroy lab --delete-volumes'), refused(/erase the volume data.*`erase`/));
  lab.setRules([mine, 'clusters: [old], can: [volume]']);
  assert.equal((await lab.ada('volume attach old/more lab')).length, 1);
  await assert.rejects(lab.ada('volume rm lab/more'), refused(/`erase`/));
});

test("`max_volume_gb` is by default 1,000, or the template's largest", async (t) => {
  const lab = labWithRules(t, pools, [all]);
  await lab.ada('up lab');
  await assert.rejects(lab.ada('volume create lab/data --size 16000'), refused(/at most 1000 \(max_volume_gb/));
  await lab.ada('volume create lab/data --size 1000');
  await assert.rejects(lab.ada('volume set lab/data --size 1001'), refused(/max_volume_gb/));
  lab.setRules([all], 'pools: {login: {count: 1, size: small, volumes: {data: {size: 2000}}}}');
  await lab.ada('up lab --name big');
  await assert.rejects(lab.ada('volume create big/more --size 2001'), refused(/at most 2000/));
  lab.setRules([`${all}, max_volume_gb: 10`]);
  await assert.rejects(lab.ada('volume create lab/more --size 11'), refused(/at most 10 /));
});

test("`max_lease` is the time left, by default the template's, and a shorter lease is always allowed", async (t) => {
  const lab = labWithRules(t, `expires: 8h, ${pools}`, [all]);
  const left = () => (onDisk(lab.session.store).leases.get(lab.record().id)!.endsAt - lab.clock.now()) / hour;
  assert.equal(await adviceOf(lab.ada('up lab --for 365d')), 'up lab --for 8h');
  await lab.ada('up lab');
  await lab.clock.sleep(3 * hour);
  const extensions = [await lab.plan('extend lab 2h', await lab.as()), await lab.plan('extend lab 2h', await lab.as())];
  await startOperation(await lab.as(), extensions[0]);
  await lab.ada(await adviceOf(startOperation(await lab.as(), extensions[1])));
  assert.ok(left() > 7.9 && left() <= 8);

  await lab.run('extend lab 30d');
  for (const line of ['scale lab compute=3', 'power on lab --for 20d']) assert.equal((await lab.ada(line)).length, 1);
  await assert.rejects(lab.ada('power on lab --for 21d'), refused(/max_lease/));
});

test('with `max_lease`, machines are not started with no lease, and the refusal gives a command that works', async (t) => {
  const lab = labWithRules(t, pools, [`${all}, max_lease: 2h`]);
  await lab.ada(await adviceOf(lab.ada('up lab --name mine')));
  await lab.run('up lab');
  await lab.ada('power off lab/compute001');
  await assert.rejects(lab.ada('power on lab --for 3h'), refused(/max_lease/));
  await lab.ada(await adviceOf(lab.ada('scale lab compute=3')));
  assert.equal((await lab.ada('scale lab compute=3')).length, 1);
});

test("`max_hourly` counts a person's clusters and their nodes in others', and names none", async (t) => {
  const lab = labWithRules(t, pools, [`${all}, max_hourly: 0.8`]);
  await perform(await lab.as('U0ADA', undefined, 'old.handle'), 'up lab --name secret');
  await lab.run('up lab');
  await lab.ada('scale lab compute=4');
  await assert.rejects(
    lab.ada('scale lab compute=5'),
    refused(/^lab could cost an estimated 0\.60 USD.*0\.30 USD.*0\.80 USD/),
  );
  lab.setRules(['clusters: [mine], can: [up, scale, power, rebuild], templates: [lab], max_hourly: 0.8']);
  await assert.rejects(lab.ada('up lab compute=3 --name mine'), refused(/^(?!.*(secret|lab)).*nodes 0\.50 USD/));
  await lab.ada('up lab --name mine');
  await lab.run('scale secret compute=9');
  for (const line of ['rebuild mine/compute001', 'scale mine compute=1', 'power off mine'])
    assert.equal((await lab.ada(line)).length, 1, line);
  await assert.rejects(lab.ada('power on mine'), refused(/max_hourly/));
  await lab.run('destroy secret');
  assert.equal((await lab.ada('power on mine')).length, 1);
});

test('of two quick starts that fit `max_hourly` only singly, one is refused while the other runs', async (t) => {
  const lab = labWithRules(t, pools, [`${all}, max_hourly: 0.5`]);
  const ada = await lab.as();
  const proposals = [await lab.plan('up lab --name one', ada), await lab.plan('up lab --name two', ada)];
  // The runner holds its journal and has started nothing, so no ledger tells of it.
  const held: Promise<any>[] = [];
  const launchRunner = async ({ id }) => void held.push(lab.session.store.claimJournal(id));
  const outcomes = await Promise.allSettled(proposals.map((one) => startOperation({ ...ada, launchRunner }, one)));
  await Promise.all(held);
  assert.match(outcomes.map((one: any) => one.reason?.message ?? '').join(''), /nodes 0\.30 USD.*max_hourly/);
  assert.equal(onDisk(lab.session.store).clusters.keys().length, 1);
});

test('`max_hourly` counts what autoscaling and a schedule may start, up to an hourly budget', async (t) => {
  const scaled = `pools: {login: {count: 1, size: small, groups: slurm_master},
    compute: {count: 0, max: 5, size: [small, large], groups: slurm_worker, autoscale: true}}`;
  const rules = [`${all}, max_hourly: 1`];
  const lab = labWithRules(t, scaled, rules);
  await assert.rejects(lab.ada('up lab'), refused(/2\.10 USD an hour, with what autoscaling/));
  lab.setRules(rules, `budget: {hourly: 0.6}, ${scaled}`);
  await lab.ada('up lab');
  lab.setRules(rules, scaled);
  await assert.rejects(lab.ada('up lab --update'), refused(/2\.10 USD/));
  lab.setRules(rules, `schedule: {timezone: UTC, on: Mon 08:00, off: Mon 18:00}, ${pools}`);
  for (const line of ['up lab --name days', 'power off days']) await lab.ada(line);
  await assert.rejects(lab.ada('up lab --name more'), refused(/nodes 0\.90 USD/));
});

test('`max_hourly` refuses a price in another currency, but not what lowers the rate', async (t) => {
  const lab = labWithRules(t, pools, [`${all}, max_hourly: 50 chf`]);
  await lab.run('up lab');
  await assert.rejects(
    lab.ada('scale lab compute=3'),
    refused(/max_hourly is in CHF, and sim\.small is priced in USD/),
  );
  assert.equal((await lab.ada('scale lab compute=1')).length, 1);
});

test('a rule with a faulty or empty limit is dropped whole', (t) => {
  const lab = labWithRules(t, pools, []);
  for (const [limit, message] of [
    ['max_hourly: $5', /not a sum of money/],
    ['max_hourly: 1,000', /unknown/],
    ['max_hourly: ', /empty/],
    ['max_lease: 8', /not a lease's length/],
    ['max_volume_gb: 1TB', /not a disk size/],
    ['pools: []', /empty/],
    ['sizes: [[a]]', /single value/],
    ['templates: ["a b"]', /not a template name/],
  ] as const) {
    lab.setRules([`${all}, ${limit}`]);
    const { slack, problems } = lab.session.config();
    assert.deepEqual(slack.access, [], limit);
    assert.match(problems[0]!.message, message);
  }
});

test('`max_hourly` still counts a cluster whose last listing was briefly empty', async (t) => {
  const lab = labWithRules(t, pools, [`${all}, max_hourly: 0.5`]);
  await lab.ada('up lab');
  const provider = await lab.session.clouds.open(lab.record().cloud);
  const listing = t.mock.method(provider, 'machines', async () => []);
  await lab.answer('cost');
  listing.mock.restore();
  await assert.rejects(lab.ada('up lab --name two'), refused(/max_hourly/));
});

test('`max_hourly` counts the machines that a cancelled operation asked for and never saw', async (t) => {
  const lab = labWithRules(t, pools, [`${all}, max_hourly: 0.5`]);
  const ada = await lab.as();
  const batch = { token: 'unseen', pool: 'compute', type: 'sim.small', numbers: [1, 2] };
  const launchRunner = async ({ journal }) => {
    await journal.append({ type: 'intent', token: batch.token, call: { action: 'launch', batch } });
    await journal.append({ type: 'ended', state: 'cancelled', message: 'lab: cancelled.' });
  };
  await startOperation({ ...ada, launchRunner }, await lab.plan('up lab', ada));
  assert.equal((await lab.session.store.operation(lab.record().lastOperation))!.state, 'cancelled');
  await assert.rejects(lab.ada('up lab --name two'), refused(/max_hourly/));
});
