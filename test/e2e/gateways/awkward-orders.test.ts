import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withSnapshot } from '../../../packages/core/src/engine/session.ts';
import { startOperation } from '../../../packages/core/src/engine/start.ts';
import { withGateway } from '../../../packages/core/src/features/gateways/plan/extend.ts';
import { planSetup } from '../../../packages/core/src/features/setup/plan/setup.ts';
import { gatewaysOf } from '../../../packages/core/src/engine/clouds.ts';
import { textOf } from '../../../packages/core/src/engine/report/report.ts';
import { keyOf, Site } from './site.ts';

const admit = `vpn add core ana --public-key ${keyOf('ana')}`;

test('nothing is started or deleted for a hub that is off or gone', async (t) => {
  const site = new Site(t);
  await site.must('up core');
  const forOldHub = await site.propose('up b');
  await site.must('destroy core', 'up core', 'up a');
  await assert.rejects(startOperation(site.session, forOldHub), /stale: the hub that b was to join has been destroyed/);
  const saved = await site.propose('up b');
  await site.must('power off core');
  await assert.rejects(startOperation(site.session, saved), /gateway of core is stopped/);
  assert.equal(site.record('b'), null);
  for (const line of ['up a', 'rebuild a/gateway001'])
    await assert.rejects(site.propose(line), /gateway of core is stopped/);
  assert.deepEqual(await site.view('a'), ['ready', null]);
});

test('the status shows what the gateway still allows, whatever the store wants', async (t) => {
  const site = new Site(t, { shared: true });
  await site.must('up core', admit);
  const saved = await site.propose('power reboot core');
  site.configure({ shared: false });
  await site.must('up core --update --no-setup');
  const { lines, warnings } = await site.report('vpn status');
  assert.match(textOf(lines[0]), /clients reach each other/);
  assert.match(warnings.join(), /`muster up core` fixes/);

  site.configure({ fail: { north: 'gateway' } });
  assert.equal((await site.run('vpn rm core ana')).state, 'failed');
  assert.match((await site.report('vpn status')).warnings.join(), /ana was revoked, but can still connect/);
  await assert.rejects(startOperation(site.session, saved), /stale/);
});

test("a hub's journal names none of its clients", async (t) => {
  const site = new Site(t);
  await site.must('up core', 'up a --name hidden');
  const { id } = await site.run('up core');
  const log = (await site.report(`logs ${id}`)).lines.map(textOf).join('\n');
  assert.match(log, /through the gateway of a client/);
  assert.doesNotMatch(log, /hidden/);
});

test("a site's routes may not take in a client's gateway, or all that may log in", async (t) => {
  const more =
    'c: {cloud: west, login: *login, network: {cidr: auto, ssh_from: [192.0.2.7/32], gateway: {join: core}}}';
  const site = new Site(t, { shared: true, more });
  await site.must('up core', 'up c');
  await assert.rejects(site.propose(`${admit} --routes 203.0.113.0/24`), /public address of c,/);
  await assert.rejects(site.propose(`${admit} --routes 192.0.2.0/24`), /all of the ssh_from of c,/);
  await site.must(`${admit} --routes 192.0.2.128/25`);
});

test('up does not call a client up that has never joined, and whose gateway is off', async (t) => {
  const site = new Site(t);
  await site.must('up core', 'up a --no-setup', 'power off a/gateway001');
  await assert.rejects(site.run('up a'), /has not joined core.*`muster power on a\/gateway001`/);
  await site.must('power on a/gateway001');
  assert.deepEqual(await site.view('a'), ['ready', null]);
});

test('setup joins before Ansible runs', async (t) => {
  const site = new Site(t);
  await site.must('up core', 'up a --no-setup');
  const recorded = site.record('a');
  const pools = recorded.template.pools.map((pool) => (pool.name === 'work' ? { ...pool, groups: ['x'] } : pool));
  const cluster = { ...recorded, template: { ...recorded.template, pools } };
  const facts = { cluster, inventory: await site.session.clouds.inventory(cluster) };
  const { stages } = await withGateway(planSetup(facts, undefined), {
    session: await withSnapshot(site.session),
    facts,
    options: { setup: true, thorough: true },
  } as any);
  assert.deepEqual(
    stages.flat().map(({ kind }) => kind),
    ['link', 'setup'],
  );
});

test('an adopted hub cuts nobody off in silence', async (t) => {
  const site = new Site(t);
  await site.must('up core', 'up a', 'forget a', 'forget core', 'adopt core --cloud north', 'power off core');
  assert.match(await site.notes('destroy core'), /routes to 10\.1\.0\.0\/16, of which this store has no record/);
  await site.must('power on core', 'adopt a --cloud south');
  const { state, message } = await site.run('rebuild core/gateway001');
  assert.equal(state, 'partial');
  assert.match(message, /It was adopted[^]*`muster up a`/);
  await site.must('up a');
  assert.deepEqual(await site.tunnels(), { a: 'up' });
});

test('a reboot that lands in the midst of joining is borne once', async (t) => {
  const site = new Site(t);
  await site.must('up core', 'up a');
  const { cloud } = site.record('a');
  const provider = await site.session.clouds.open(cloud);
  const gateways = await gatewaysOf(provider, cloud);
  let drops = 0;
  provider.gateways = async () => ({
    ...gateways,
    simulate(cluster, id) {
      if (drops-- > 0) throw new Error('The connection was closed.');
      return gateways.simulate!(cluster, id);
    },
  });
  const states = [];
  for (const count of [1, 2]) {
    drops = count;
    states.push((await site.run('power reboot a/gateway001')).state);
  }
  assert.deepEqual(states, ['succeeded', 'partial']);
});
