import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { startOperation } from '../../../packages/core/src/engine/start.ts';
import { instantSession, perform } from '../../../packages/core/src/app/instant-session.ts';
import { exact } from '../../../packages/core/src/model/money.ts';
import { definitionOf } from '../../../packages/core/src/providers/registry.ts';
import { tick } from '../../../packages/core/src/features/policies/tick/tick.ts';
import { onlyMachines, openLab } from '../../support/instant-lab.ts';
import { onDisk } from '../../support/on-disk.ts';

const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];
const worker = 'groups: [slurm_worker], drain: slurm';
const slurmPools = (login = 'groups: [slurm_master]', compute = '') =>
  `pools: {login: {count: 1, size: small, ${login}}, compute: {count: 3, size: small, ${worker}, ${compute}}, web: {count: 1, size: small}}`;
const plainPools = 'pools: {login: {count: 1, size: small}, compute: {count: 2, size: small}}';

async function leasedLab(t: TestContext, template: string, up = 'up lab') {
  const slurm = {
    jobs: new Map<string, string>(),
    pods: new Map<string, string>(),
    closed: new Set<string>(),
    answers: true,
    beforeClosing: () => {},
  };
  const answer = (work) => async (nodes) => {
    if (!slurm.answers) throw new Error('The controller does not answer.');
    return work(nodes?.map(({ name }) => name));
  };
  const scheduler: any = {
    pollMs: 3000,
    members: answer(() =>
      ['login001', 'compute001', 'compute002', 'compute003'].map((name) => ({
        name,
        node: name,
        state: slurm.jobs.has(name) ? 'busy' : 'idle',
        holders: [slurm.jobs.get(name) ?? [], slurm.pods.get(name) ?? []].flat(),
        evictable: [slurm.pods.get(name) ?? []].flat(),
        open: !slurm.closed.has(name) || undefined,
      })),
    ),
    begin: answer((names) => (slurm.beforeClosing(), names.forEach((name) => slurm.closed.add(name)))),
    holders: answer(
      (names) => new Map(names.flatMap((name) => (slurm.jobs.has(name) ? [[name, [slurm.jobs.get(name)]]] : []))),
    ),
    undo: answer((names) => names.forEach((name) => slurm.closed.delete(name))),
    forget: answer(() => undefined),
  };
  const lab = openLab(
    t,
    template,
    onlyMachines(),
    () => (_, work) => work({ scheduler: async () => scheduler } as any),
  );
  writeFileSync(join(lab.session.store.home, 'key.pub'), `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${'A'.repeat(43)}`);
  await lab.run(up);
  const { id } = lab.record();
  return {
    ...lab,
    slurm,
    lease: () => onDisk(lab.session.store).leases.get(id),
    on: async () => (await lab.nodes()).flatMap(({ name, state }) => (state === 'running' ? name : [])).join(' '),
    /** What a tick starts after so long, and what it has to say. */
    async after(ms: number, by = lab.session) {
      await lab.clock.sleep(ms);
      const [{ order, notices, fault }] = (await tick(by)).clusters;
      assert.equal(fault, null);
      assert.equal(order && 'fault' in order ? order.fault.message : undefined, undefined);
      return { command: order?.command, notices, said: notices.map(({ text }) => text).join('\n') };
    },
  };
}

test('an ended lease closes the queue, powers each node off as it empties, and destroys only then', async (t) => {
  const lab = await leasedLab(t, `expires: {after: 1h, then: destroy}, ${slurmPools()}`);
  lab.slurm.jobs.set('compute002', 'job 7 (ada)').set('compute003', 'job 8 (bo)');
  const began = lab.clock.now();
  const first = await lab.after(hour);
  assert.ok(lab.clock.now() - began < hour + 2 * minute);
  assert.deepEqual([first.command, await lab.on()], ['power off lab', 'login001 compute002 compute003']);
  assert.match(
    first.said,
    /compute002 still has job 7 \(ada\)\. compute003 still has job 8 \(bo\)\. login001 must stay/,
  );

  const [same, next] = [await lab.after(hour), await lab.after(2 * day)];
  assert.deepEqual([same.command, next.command, same.notices], [undefined, undefined, first.notices]);
  assert.deepEqual([next.notices[0].kind, next.notices[0].key === first.notices[0].key], ['overdue', false]);
  assert.equal(lab.slurm.closed.size, 3);

  lab.slurm.closed.delete('compute003');
  await lab.after(minute);
  assert.ok(lab.slurm.closed.has('compute003'));
  lab.slurm.jobs.delete('compute002');
  await lab.after(minute);
  assert.equal(await lab.on(), 'login001 compute003');
  lab.slurm.jobs.clear();
  assert.equal((await lab.after(minute)).command, 'destroy lab');
  assert.equal(lab.record(), null);
});

test('a job that lands as the queue closes keeps its node and the controller, which is closed too', async (t) => {
  for (const lucky of ['compute001', 'login001']) {
    const lab = await leasedLab(t, `expires: 1h, ${slurmPools('groups: [slurm_master, slurm_worker], drain: slurm')}`);
    lab.slurm.beforeClosing = () => void lab.slurm.jobs.set(lucky, 'job 9 (ada)');
    await lab.after(hour);
    assert.equal(await lab.on(), [...new Set(['login001', lucky])].join(' '));
    assert.equal(lab.slurm.closed.size, 4);
    lab.slurm.beforeClosing = () => {};
    lab.slurm.jobs.clear();
    await lab.after(3 * minute);
    assert.equal(await lab.on(), '');
  }
});

test('with the scheduler unreachable only the nodes that can have no job go off, until the grace is over', async (t) => {
  for (const [then, command] of [
    ['destroy', 'destroy lab --force'],
    ['off', 'power off lab --force'],
  ]) {
    const lab = await leasedLab(t, `expires: {after: 1h, then: ${then}, grace: 2d}, ${slurmPools()}`);
    lab.slurm.answers = false;
    assert.match((await lab.after(hour)).said, /Slurm cannot be reached.*once no job runs, or at 2031-05-04/);
    assert.equal(await lab.on(), 'login001 compute001 compute002 compute003');
    assert.equal((await lab.after(day)).command, undefined);
    await assert.rejects(perform({ ...lab.session, actor: 'policy:lease' }, command), /its lease may not do/);
    assert.equal((await lab.after(day)).command, command);
    assert.equal(lab.record() && (await lab.on()), then === 'off' ? '' : null);
  }
});

test('extend and power on work while a job holds the rest, and open the queue again', async (t) => {
  for (const [line, on] of [
    ['extend lab 2h', 'login001 compute002'],
    ['power on lab/login', 'login001 compute002'],
    ['power on lab', 'login001 compute001 compute002 compute003 web001'],
  ]) {
    const lab = await leasedLab(t, slurmPools(), 'up lab --for 1h');
    lab.slurm.jobs.set('compute002', 'job 7 (ada)');
    await lab.after(hour);
    assert.equal((await lab.outcome(line)).state, 'succeeded');
    await tick(lab.session);
    assert.deepEqual([await lab.on(), lab.slurm.closed.has('compute002')], [on, false], line);
    assert.equal((await tick(lab.session)).clusters[0]?.order ?? null, null);
  }
});

test('a pod that has a controller is no job', async (t) => {
  const lab = await leasedLab(t, `expires: 1h, ${slurmPools()}`);
  lab.slurm.pods.set('compute001', 'pod default/web');
  assert.deepEqual((await lab.plan('destroy lab')).plan.effects.ends, []);
  await lab.after(hour);
  assert.equal(await lab.on(), '');
});

test('spot workers are removed at the end, are no fault meanwhile, and return with their volumes', async (t) => {
  const compute = 'spot: true, volumes: {data: {size: 10}}';
  const lab = await leasedLab(t, slurmPools(undefined, compute), 'up lab --for 1h');
  await lab.run('volume create lab/extra --size 5');
  await lab.run('volume attach lab/extra compute002');
  const volumes = async () => {
    const { volumes = [], machines } = await lab.session.clouds.inventory(lab.record());
    return volumes.map(({ key, machineId }) => [key, machines.find(({ id }) => id === machineId)?.number]);
  };
  const before = await volumes();
  await lab.after(hour);
  const [listed] = (await lab.answer('ls')).report.json.clusters;
  assert.deepEqual([listed.state, (await lab.node('compute001')).id], ['stopped', null]);
  assert.deepEqual((await lab.after(minute)).notices, []);
  assert.equal((await lab.outcome('scale lab web=2')).state, 'succeeded');
  assert.deepEqual((await lab.plan('up lab')).plan.stages, []);

  assert.equal((await lab.outcome('power on lab')).state, 'succeeded');
  assert.equal(await lab.on(), 'login001 compute001 compute002 compute003 web001 web002');
  assert.deepEqual([await volumes(), lab.record().wanted.filter(({ off }) => off)], [before, []]);
});

test("a schedule removes spot workers too, but a person's power off erases no disk, and nothing a file server's", async (t) => {
  const pools = slurmPools('groups: [slurm_master], spot: true', 'spot: true');
  const lab = await leasedLab(t, `schedule: {timezone: UTC, on: "08:00", off: "01:00"}, ${pools}`);
  const { plan } = await lab.plan('power off lab');
  assert.deepEqual([plan.effects.erases, exact(plan.cost.after.known[0].amount)], [[], 0.4]);
  await lab.after(hour);
  assert.equal(await lab.on(), 'login001');
  await assert.rejects(lab.run('power off lab'), /cannot power off login001: a spot machine cannot be stopped/);
  assert.deepEqual(
    (await lab.plan('power on lab/compute')).plan.effects.starts.map(({ action }) => action),
    ['power on'],
  );
  await lab.after(7 * hour);
  assert.equal(await lab.on(), 'login001 compute001 compute002 compute003 web001');
});

test('a plan gives the rate after its lease, and a new lease that would save nothing is refused', async (t) => {
  const lab = openLab(t, slurmPools('groups: [slurm_master], spot: true', 'spot: true'));
  assert.match(await lab.said('up lab --for 1h'), /Once the lease has ended: 0\.10 USD\/h\./);
  await assert.rejects(lab.plan('up lab compute=0 web=0 --for 1h'), /would save nothing, since its spot nodes/);

  lab.configure(`expires: 1h, ${plainPools}`);
  await lab.run('up lab');
  t.mock.method(definitionOf('demo').charges, 'billsStopped', () => true);
  await assert.rejects(lab.plan('up lab --name other'), /bills a stopped machine in full[^]*after: 1h, then: destroy/);
  await lab.clock.sleep(hour);
  await tick(lab.session);
  assert.match((await tick(lab.session)).clusters[0].notices[0].text, /may still bill their machines/);
  assert.match(await lab.said('power on lab'), /Once the lease has ended: 0\.30 USD\/h/);
  lab.configure(`expires: {after: 1h, then: destroy}, ${plainPools}`);
  assert.match(await lab.said('up lab --name other'), /Once the lease has ended: nothing/);
});

test('a cluster that cannot be destroyed is powered off, and destroyed once it can be', async (t) => {
  const login = 'login: {user: u, key: key}';
  const lab = await leasedLab(
    t,
    `expires: {after: 1h, then: destroy}, ${login}, network: {gateway: hub}, ${plainPools}`,
  );
  lab.configure(`${login}, network: {gateway: {join: lab}, cidr: auto}, ${plainPools}`);
  await lab.run('up lab --name client');
  const first = await lab.after(hour);
  assert.deepEqual([first.command, await lab.on()], ['power off lab', '']);
  assert.match(first.said, /could not `destroy lab`.*client/);
  await lab.run('destroy client');
  assert.equal((await lab.after(5 * minute)).command, 'destroy lab');
});

test('no policy starts a node in a half-destroyed cluster until `up` takes it back', async (t) => {
  const template = `schedule: {timezone: UTC, on: "08:00"}, pools: {login: {count: 1, size: small},
    compute: {count: 1, min: 1, max: 3, size: small, autoscale: true}}`;
  const lab = await leasedLab(t, template);
  lab.configure(template, 'fail: network-deletion');
  assert.equal((await lab.outcome('destroy lab')).state, 'failed');
  lab.configure(template);
  for (const ms of [minute, hour, 8 * hour]) {
    const { command, said } = await lab.after(ms);
    assert.deepEqual([command, /destroy of lab did not finish/.test(said)], [undefined, true]);
  }
  await assert.rejects(perform({ ...lab.session, actor: 'policy:autoscale' }, 'scale lab compute=2'), /half-destroyed/);
  await lab.run('up lab');
  assert.equal(
    (await lab.plan('scale lab compute=2', { ...lab.session, actor: 'policy:autoscale' })).plan.stages.length,
    1,
  );
});

test('a command that fails leaves the lease as it was, and its resume changes it', async (t) => {
  for (const [up, wait] of [
    ['up lab', 0],
    ['up lab --for 8h', 0],
    ['up lab --for 1h', hour],
  ] as const) {
    const lab = await leasedLab(t, plainPools, up);
    await lab.run('power off lab');
    await lab.clock.sleep(wait);
    const before = lab.lease();
    const provider = Object.getPrototypeOf(await lab.session.clouds.open(lab.record().cloud));
    const refusal = { status: 'rejected', fault: { kind: 'invalid', message: 'No.' } };
    const { mock } = t.mock.method(provider, 'power', async (_, ids) => ids.map(() => refusal));
    const { id, state, message } = await lab.outcome('power on lab --for 30m');
    assert.deepEqual([state, lab.lease()], ['failed', before], up);
    assert.match(message!, /Its lease is unchanged/);
    mock.restore();

    const broken = { ...lab.session, launchRunner: () => Promise.reject(new Error('No runner.')) };
    await assert.rejects(perform(broken, `resume ${id}`), /No runner/);
    assert.deepEqual(lab.lease(), before);
    const resumedAt = lab.clock.now();
    await lab.run(`resume ${id}`);
    assert.equal(lab.lease()!.endsAt, resumedAt + 30 * minute);
  }
});

test('machines that a failed command has started have its lease, and an extension meanwhile counts', async (t) => {
  const lab = await leasedLab(t, plainPools);
  await lab.run('power off lab');
  lab.configure(plainPools.replace('count: 2', 'count: 3'), 'fail_nodes: [compute003]');
  assert.notEqual((await lab.outcome('up lab compute=3 --update --for 2h')).state, 'succeeded');
  assert.equal(lab.lease()!.endsAt - lab.lease()!.takenAt, 2 * hour);

  const launchRunner = async (handover) => (await lab.run('extend lab 1h'), lab.session.launchRunner(handover));
  await perform({ ...lab.session, launchRunner }, 'power on lab/login --for 4h');
  assert.equal(lab.lease()!.endsAt - lab.lease()!.takenAt, 5 * hour);
});

test("a tick's saved plan goes stale with an extension, whoever applies it", async (t) => {
  for (const then of ['off', 'destroy']) {
    const lab = await leasedLab(t, `expires: {after: 1h, then: ${then}}, ${plainPools}`);
    await lab.clock.sleep(hour);
    const { id } = ((await tick(lab.session, { rehearse: true })).clusters[0].order as any).proposal.plan;
    const shown = await lab.plan(`apply ${id}`);
    await lab.run('extend lab 1h');
    await assert.rejects(lab.run(`apply ${id}`), { kind: 'stale', message: /lease has changed/ });
    await assert.rejects(startOperation(lab.session, shown), { kind: 'stale' });
  }
});

test("a clock that jumps forward ends no lease and no grace before the cloud's does", async (t) => {
  const lab = await leasedLab(t, `expires: {after: 1h, then: destroy, grace: 1d}, ${slurmPools()}`);
  lab.slurm.jobs.set('compute002', 'job 7 (ada)');
  const ahead = async (ms: number) => {
    await lab.clock.sleep(ms);
    const clock: any = { now: () => lab.clock.now() + 30 * day, sleep: lab.clock.sleep.bind(lab.clock) };
    return lab.after(0, instantSession(lab.session, clock, lab.session.clouds));
  };
  const early = await ahead(minute);
  assert.deepEqual([early.command, /clock is 30d ahead of sim's/.test(early.said)], [undefined, true]);
  assert.deepEqual([(await ahead(hour)).command, await lab.on()], ['power off lab', 'login001 compute002']);
});

test('the plan that sets a lease or a schedule says which root disks that will erase', async (t) => {
  const pools = 'pools: {login: {count: 1, size: small}, compute: {count: 2, size: small, spot: true}}';
  const lab = openLab(t, pools);
  assert.doesNotMatch(await lab.said('up lab'), /root disks/);
  assert.match(
    await lab.said('up lab --for 1h'),
    /spot nodes of compute .* the lease removes them and erases their root/,
  );
  lab.configure(`schedule: {timezone: UTC, off: "01:00"}, ${pools}`);
  assert.match(await lab.said('up lab'), /spot nodes of compute .* the schedule removes them and erases their root/);
  lab.configure(`schedule: {timezone: UTC, on: "01:00"}, ${pools}`);
  assert.doesNotMatch(await lab.said('up lab'), /root disks/);
});
