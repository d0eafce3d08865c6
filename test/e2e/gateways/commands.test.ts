import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOperation } from '../../../packages/core/src/engine/start.ts';
import { departures } from '../../../packages/core/src/features/gateways/members.ts';
import { textOf } from '../../../packages/core/src/engine/report/report.ts';
import { inventoryOf } from '../../../packages/core/src/features/setup/ansible/inventory.ts';
import { loginNodeOf } from '../../../packages/core/src/ssh/login-node.ts';
import { surveyCluster } from '../../../packages/core/src/engine/watch/survey.ts';
import { keyOf, Site } from './site.ts';

const [hub, first, second] = ['10.0.0.0/16', '10.1.0.0/16', '10.2.0.0/16'];
const admit = (name: string, more = '') => `vpn add core ${name} --public-key ${keyOf(name)}${more}`;

test('clients join a hub from other clouds, reach each other once it allows that, and leave', async (t) => {
  const site = new Site(t);
  await site.must('up core');
  const before = site.record('core');
  await site.must('up a', 'up b');
  assert.deepEqual(site.record('core'), before);
  assert.deepEqual(await site.tunnels(), { a: 'up', b: 'up' });
  assert.deepEqual([await site.routes('core'), await site.routes('a')], [[first, second], [hub]]);
  assert.deepEqual(await site.view('a'), ['ready', null]);
  const { nodes } = await surveyCluster(site.session, site.record('a'));
  const routeTo = () => ({ host: '', options: [] });
  assert.deepEqual(inventoryOf({ cluster: site.record('a'), nodes, fresh: [], routeTo }).all.hosts, ['work001']);
  assert.equal(loginNodeOf(site.record('a'), nodes).node?.name, 'work001');
  assert.deepEqual((await site.propose('up a')).warnings, []);
  assert.equal((await site.run('up a --update')).state, 'unchanged');
  for (const line of ['scale a gateway=2', 'add a/gateway', 'rm a/gateway001'])
    await assert.rejects(site.run(line), /a always has one gateway/);
  for (const line of ['destroy core', 'forget core']) await assert.rejects(site.run(line), /still the hub of a, b/);

  site.configure({ shared: true });
  await site.must('up core --update');
  assert.deepEqual(await site.routes('a'), [hub, second]);
  await site.must('destroy b');
  assert.deepEqual([await site.routes('core'), await site.routes('a')], [[first], [hub]]);
  assert.deepEqual(await site.tunnels(), { a: 'up' });
  await site.must('destroy a', 'destroy core');
  assert.deepEqual(await departures(site.session.store).keys(), []);
});

test('a range is refused at planning, and again as the operation starts', async (t) => {
  const fixed = (name: string, cidr: string, to = 'core') =>
    `${name}: {cloud: west, login: *login, network: {cidr: ${cidr}, gateway: {join: ${to}}}}`;
  const site = new Site(t, {
    more: [fixed('near', '10.0.4.0/24'), fixed('c', '10.1.2.0/24'), fixed('d', second, 'a')].join('\n  '),
  });
  await assert.rejects(site.run('up a'), /no cluster named core/);
  await site.must('up core');
  await assert.rejects(site.run('up near'), /near \(10.0.4.0\/24\) overlaps the hub core \(10.0.0.0\/16\)/);
  await assert.rejects(
    site.propose('up a', { ...site.session, sees: (name) => name === 'a' }),
    /no cluster named core/,
  );

  const [one, other, ending] = [
    await site.propose('up a'),
    await site.propose('up b'),
    await site.propose('destroy core'),
  ];
  const results = await Promise.allSettled([one, other].map((proposal) => startOperation(site.session, proposal)));
  assert.deepEqual(
    results.map(({ status }) => status),
    ['fulfilled', 'rejected'],
  );
  assert.match(String(Object(results[1]).reason), /stale: b \(10.1.0.0\/16\) overlaps a, .*\)\. Nothing was changed/);
  assert.equal(site.record('b'), null);
  await assert.rejects(startOperation(site.session, ending), /still the hub of a/);
  await assert.rejects(site.run('up c'), /c \(10.1.2.0\/24\) overlaps a, which has joined core \(10.1.0.0\/16\)/);
  await assert.rejects(
    site.propose('up c', { ...site.session, sees: (name) => name !== 'a' }),
    /overlaps a cluster that you cannot see/,
  );
  await assert.rejects(site.run('up d'), /a is not a hub/);
  const many = Array.from({ length: 19 }, (_, index) => `192.168.${index}.0/24`).join(',');
  await assert.rejects(site.run(admit('campus', ` --routes ${many}`)), /route 21 ranges, and its cloud allows 20/);
});

test('up succeeds only after a handshake, though the hub is busy', async (t) => {
  const site = new Site(t, { fail: { south: 'handshake' } });
  await site.must('up core');
  const held = await site.session.store.lockCluster('core', {
    actor: 'bo',
    command: 'scale',
    operation: 'x',
    since: 0,
  });
  t.after(() => held.release());
  const { id, state, message } = await site.run('up a');
  assert.equal(state, 'failed');
  assert.match(message, /no handshake.*UDP from a can reach 198\.51\.100\.\d+:51820/);
  assert.deepEqual(await site.view('a'), ['degraded', 'not joined to core']);
  site.configure({});
  await site.must(`resume ${id}`, 'up b --no-setup');
  assert.deepEqual(
    [await site.view('a'), await site.view('b')],
    [
      ['ready', null],
      ['degraded', 'not joined to core'],
    ],
  );
  assert.deepEqual([await site.tunnels(), await site.routes('b')], [{ a: 'up', b: 'unwired' }, [hub]]);
});

test('gateways that are rebuilt, resized or power-cycled come back joined', async (t) => {
  const site = new Site(t);
  await site.must('up core', 'up a', admit('ana'));
  const before = site.record('core').link!;
  assert.match(await site.notes('rebuild core/gateway'), /new key, so these peers need a new config.*: ana\./);
  assert.match(await site.notes('power off core'), /Cut off .*: a, ana\./);
  for (const lines of [
    ['rebuild core'],
    ['rebuild a'],
    ['set a/gateway --size large --force'],
    ['power off core', 'power on core'],
  ]) {
    await site.must(...lines);
    assert.deepEqual([await site.tunnels(), await site.routes('a')], [{ a: 'up', ana: 'never' }, [hub]], lines[0]);
  }
  assert.equal(site.record('core').link!.endpoint, before.endpoint);
  assert.notEqual(site.record('core').link!.publicKey, before.publicKey);
  await site.must('destroy a');
  assert.match(await site.notes('destroy core'), /lose their access: ana\./);
});

test('a client that is off catches up, and one that cannot be told makes the result partial', async (t) => {
  const site = new Site(t, { shared: true });
  await site.must('up core', 'up a', 'power off a', 'up b');
  assert.deepEqual(await site.routes('a'), [hub]);
  assert.match((await site.report('vpn status')).warnings.join(), /`muster up a` fixes/);
  await site.must('power on a');
  assert.deepEqual(await site.routes('a'), [hub, second]);

  site.configure({ shared: true, fail: { south: 'credentials' } });
  const blind = await site.run('up b', { ...site.session, sees: (name) => name !== 'a' });
  assert.match(blind.message, /not up to date \(a cluster that you cannot see\)\.\nIts gateway or its cloud failed/);
  const { state, message } = await site.run('destroy b');
  assert.equal(state, 'partial');
  assert.match(message, /1 of 1 clients are not up to date \(a\)[^]*`muster up a`/);
  assert.equal(site.record('b'), null);
  site.configure({ shared: true });
  await site.must('up a');
  assert.deepEqual(await site.routes('a'), [hub]);
});

test('a client is destroyed though its hub does not answer, and is dropped there later', async (t) => {
  const site = new Site(t);
  await site.must('up core', 'up a');
  site.configure({ fail: { north: 'gateway' } });
  const { state, message } = await site.run('destroy a');
  assert.equal(state, 'succeeded');
  assert.match(message, /core could not be updated[^]*`muster up core`/);
  assert.equal((await site.report('vpn status core')).outcome, 'partial');
  site.configure({});
  assert.deepEqual(await site.tunnels(), { a: 'revoked' });
  await site.must('up b');
  assert.deepEqual([await site.tunnels(), await site.routes('core')], [{ b: 'up' }, [first]]);
});

test('a store that has adopted only the hub cuts nobody off', async (t) => {
  const site = new Site(t);
  await site.must(
    'up core',
    'up a',
    admit('ana'),
    'forget a',
    'forget core',
    'adopt core --cloud north',
    'up core',
    'up b',
  );
  assert.deepEqual(await site.tunnels(), { a: 'up', b: 'up', ana: 'never' });
  assert.deepEqual(await site.routes('core'), [first, second, '100.64.0.0/24']);
  await site.must('destroy b', 'vpn rm core ana');
  await assert.rejects(site.run('destroy core'), /still the hub of a, of which this store has no record/);
  await site.must('adopt a --cloud south', 'up a');
  assert.deepEqual([await site.tunnels(), await site.view('a')], [{ a: 'up' }, ['ready', null]]);
  await site.must('forget a', 'vpn rm core a');
  assert.deepEqual([await site.tunnels(), await site.routes('core')], [{}, []]);
});

test('laptops and sites are admitted, given a config, and revoked', async (t) => {
  const site = new Site(t, { shared: true });
  await site.must('up core', 'up a', admit('ana'));
  const { message } = await site.run(admit('campus', ' --routes 192.168.0.0/20'));
  const config = (await site.report('vpn config core campus')).lines.map(textOf).join('\n');
  assert.ok(message.includes(config));
  assert.match(config, /^\[Interface\]\nPrivateKey = YOUR_PRIVATE_KEY\nAddress = 100.64.0.2\/32\n/);
  assert.ok(config.includes(`PublicKey = ${site.record('core').link!.publicKey}\n`));
  assert.ok(config.includes(`AllowedIPs = ${hub}, ${first}, 100.64.0.0/24\n`));
  assert.deepEqual(await site.routes('a'), [hub, '100.64.0.0/24', '192.168.0.0/20']);
  assert.match((await site.run(admit('ana'))).message, /admits ana, at 100.64.0.1 /);

  for (const [line, error] of [
    ['vpn add core bo', /--public-key is missing/],
    ['vpn add core bo --public-key hunter2', /^(?!.*hunter2).*not a WireGuard key/],
    [`vpn add core bo --public-key ${keyOf('ana')}`, /belongs to ana/],
    [`vpn add core bo --public-key ${site.record('core').link!.publicKey}`, /key of core itself/],
    [`vpn add core ana --public-key ${keyOf('bo')}`, /has a laptop named ana already/],
    [admit('a'), /has a client named a already/],
    [admit('b/o'), /cannot be the name/],
    [admit('bo', ' --routes 192.168.1.0/24'), /overlaps campus/],
    [admit('bo', ' --routes 100.64.0.0/10'), /overlaps the peer_range of core/],
    [admit('bo', ' --routes 0.0.0.0/0'), /no tunnel can carry/],
    [admit('bo', ' --routes 172.16.0.0/16,172.16.1.0/24'), /Give each address once/],
    [admit('bo', ' --routes 198.51.100.0/24'), /public address of core/],
    ['vpn rm core a', /muster destroy a/],
    ['vpn rm core campos', /Did you mean campus/],
    ['vpn status a', /a is not a hub/],
  ] as const)
    await assert.rejects(site.run(line), error, line);

  site.configure({ shared: true, fail: { north: 'gateway' } });
  assert.equal((await site.run('vpn rm core campus')).state, 'failed');
  site.configure({ shared: true });
  assert.equal((await site.tunnels()).campus, 'revoked');
  await site.must('vpn rm core campus');
  const status = await site.report('vpn status');
  assert.match(
    status.lines.map(textOf).join('\n'),
    /routes in place\n.*\n +a +client +10.1.0.0\/16 +up +\d+s ago +in place\n +ana +laptop +100.64.0.1\/32 +never +- +-$/,
  );
  assert.deepEqual(await site.routes('a'), [hub, '100.64.0.0/24']);
});

test('a hub and its clients can be powered on all at once', async (t) => {
  const site = new Site(t, { shared: true });
  await site.must('up core', 'up a', 'up b', 'power off a b core');
  site.configure({ shared: true, slow: 'north' });
  // The clock would leap ahead while one of them is still being planned, so the runners wait for each other.
  const waiting: (() => void)[] = [];
  const launchRunner = async (handover) => {
    await new Promise<void>((go) => waiting.push(go) === 3 && waiting.forEach((each) => each()));
    return site.session.launchRunner(handover);
  };
  const together = { ...site.session, launchRunner };
  const ended = await Promise.all(['core', 'a', 'b'].map((name) => site.run(`power on ${name}`, together)));
  assert.deepEqual(
    ended.map(({ state }) => state),
    ['succeeded', 'succeeded', 'succeeded'],
  );
  assert.deepEqual(await site.tunnels(), { a: 'up', b: 'up' });
});
