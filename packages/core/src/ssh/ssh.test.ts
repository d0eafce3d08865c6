import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { systemClock } from '../base/clock.ts';
import { MusterError } from '../base/errors.ts';
import { prune } from '../store/prune.ts';
import { Store } from '../store/store.ts';
import { openClusterSsh } from './cluster-ssh.ts';
import { PermanentError, unreachable } from './failure.ts';
import { aliasOf, KnownHosts } from './known-hosts.ts';
import { loginNodeOf } from './login-node.ts';
import { runToEnd } from './openssh.ts';
import { untilReady } from './readiness.ts';
import { SshRoutes } from './routes.ts';
import { clusterSettings, fileless } from './settings.ts';

function aNode(name: string, more = {}): any {
  const [, pool, digits] = /^(\D+)(\d+)$/.exec(name)!;
  const number = Number(digits);
  const addresses = { privateIp: `10.0.${pool.length}.${number}`, publicIp: null };
  return { name, pool, number, id: `i-${name}`, state: 'running', stray: false, createdAt: 0, ...addresses, ...more };
}

function aCluster(access = {}, login: unknown = null): any {
  const pools = ['ssh', 'login', 'frontend', 'master', 'gpu', 'compute'].map((name) => ({
    name,
    publicIp: name === 'login',
  }));
  return { id: 'c1', name: 'lab', cloud: { provider: 'aws' }, template: { pools, access, login } };
}

function aStore(t: TestContext): Store {
  const folder = mkdtempSync(join(tmpdir(), 'muster "a" 100%d '));
  t.after(() => rmSync(folder, { recursive: true }));
  return new Store(folder, systemClock);
}

test('ssh is given the time-out, and a public key that lies elsewhere', (t) => {
  const { home } = aStore(t);
  const login = { user: 'admin', key: join(home, 'absent'), publicKey: join(home, 'elsewhere') };
  writeFileSync(login.publicKey, '');
  const settings = clusterSettings(aCluster({ connectMs: 2500 }, login), 'known');
  const valuesOf = (keyword: string) => settings.flatMap(([name, value]) => (name === keyword ? value : []));
  assert.deepEqual(valuesOf('ConnectTimeout'), ['3']);
  assert.match(valuesOf('IdentityFile').join(), /absent",.*elsewhere"$/);
});

test("a pool's own user goes before the login's, and the jump to it keeps the login's", () => {
  const cluster = aCluster({}, { user: 'admin', key: '/absent' });
  cluster.template.pools[4].user = 'rocky';
  const nodes = [aNode('login001', { publicIp: '192.0.2.1' }), aNode('gpu001')];
  const settings = new Map(fileless(cluster, new SshRoutes(cluster, nodes).to(nodes[1]), 'known'));
  assert.equal(settings.get('User'), 'rocky');
  assert.match(settings.get('ProxyCommand'), /User=admin/);
});

test('a bare name means ssh_to, then the usual pools, then the first pool by name', () => {
  const loginNode = (names: string, sshTo?: string) => {
    const { node, warning } = loginNodeOf(
      aCluster({ sshTo }),
      names.split(' ').map((name) => aNode(name)),
    );
    return warning ?? node?.name;
  };
  assert.equal(loginNode('login001 gpu001 gpu002', 'gpu002'), 'gpu002');
  assert.equal(loginNode('login001 gpu1000 gpu999', 'gpu'), 'gpu999');
  assert.equal(loginNode('login001 gpu003', 'gpu002'), 'ssh_to names gpu002, which is gone, so gpu003 is used.');
  assert.equal(loginNode('login001', 'gpu'), 'ssh_to names gpu, which has no nodes, so login001 is used.');
  assert.throws(() => loginNode('login001', 'gpo'), /no pool named gpo. Did you mean gpu/);
  const order = ['ssh001', 'login001', 'frontend001', 'master001', 'compute002', 'gpu001'];
  for (const [index, name] of order.entries()) assert.equal(loginNode(order.slice(index).toReversed().join(' ')), name);
  const absent = [aNode('login001', { state: 'missing', id: null }), aNode('login002', { stray: true })];
  assert.equal(loginNodeOf(aCluster(), absent).node, null);
});

test('a private address is dialled directly only if no node is public', () => {
  const compute = aNode('compute001');
  const way = (others: any[], access = {}) =>
    new SshRoutes(aCluster(access), [...others, compute]).to(compute).via as any;
  const open = { publicIp: '192.0.2.1' };
  assert.equal(way([aNode('login001', open)]).route.address, '192.0.2.1');
  assert.equal(way([aNode('gpu001', open)]).route.node.name, 'gpu001');
  assert.equal(way([aNode('login001', open)], { proxyCommand: 'nc %h %p' }).kind, 'proxy');
  assert.equal(way([aNode('master001')]).kind, 'direct');
  assert.throws(() => way([aNode('login001', { state: 'stopped' })]), /`muster power on lab\/login001`/);
  assert.throws(() => way([aNode('login001', { state: 'missing', id: null })]), /login001, which is missing/);
  assert.equal(new SshRoutes(aCluster(), []).find(aNode('gpu001', { privateIp: '10.0.0.1\nUser x' })), null);
  assert.throws(() => new SshRoutes({ ...aCluster(), cloud: { provider: 'demo' } }, []), /simulated/);
});

test('OpenSSH reads odd paths and a proxy command back as they were written', async (t) => {
  const store = aStore(t);
  const key = join(store.home, 'my key');
  writeFileSync(key, '');
  const cluster = aCluster({ proxyCommand: 'via 5% %r@%h %p', port: 2222 }, { user: 'admin', key });
  const node = aNode('compute001');
  const reach = await openClusterSsh({ provider: {} as any, store, clock: systemClock }, cluster, [node]);
  const read = execFileSync('ssh', ['-G', '-T', '-F', reach.configFile, reach.hostOf(node)], { encoding: 'utf8' });
  await reach.close();
  for (const line of [
    `userknownhostsfile ${store.home}/host-keys/c1.known_hosts`,
    'proxycommand via 5%% %r@%h %p',
    'stricthostkeychecking accept-new',
    'hostkeyalias i-compute001',
    'batchmode yes',
    'port 2222',
  ])
    assert.ok(read.split('\n').includes(line), `${line}\n${read}`);
  assert.ok(!existsSync(reach.configFile));
});

test('a key that the cloud publishes late is compared with the one that was met', async (t) => {
  const store = aStore(t);
  chmodSync(store.home, 0o2770);
  const provider: any = { hostKeys: async () => ['ssh-ed25519 AAAA', 'ssh-rsa BBBB', 'x y\n* ssh-rsa CCCC'] };
  const known = new KnownHosts(store, provider, aCluster());
  appendFileSync(known.file, 'i-gpu001 ssh-ed25519 AAAA\ni-gpu002 ssh-ed25519 ZZZZ\n');
  await known.confirm(aNode('gpu001'));
  await assert.rejects(known.confirm(aNode('gpu002')), /lab\/gpu002 is not the one that its cloud publishes/);
  const kept = readFileSync(known.file, 'utf8');
  assert.doesNotMatch(kept, /ZZZZ|CCCC/);
  assert.equal(kept.match(/AAAA|BBBB/g)!.length, 4);
  assert.equal(statSync(known.file).mode & 0o777, 0o660);

  await prune(store);
  assert.ok(existsSync(known.file));
  utimesSync(known.file, 0, 0);
  await prune(store);
  assert.ok(!existsSync(known.file));
});

test('a rebuilt machine with its old id has another identity', () => {
  const alias = (id: string, createdAt: number) => aliasOf(aNode('gpu001', { id, createdAt }));
  assert.notEqual(alias('/groups/A/vm', 1), alias('/groups/A/vm', 2));
  assert.equal(alias('/groups/A/vm', 1), alias('/groups/a/vm', 1));
});

test('nodes that fail alike have one message', () => {
  const [first, second] = ['10.0.0.1', '10.0.0.2'].map((address) => {
    const route: any = { node: {}, address, via: { kind: 'direct' } };
    return unreachable(route, `ssh: connect to host ${address} port 22: Connection refused\r\n`).message;
  });
  assert.equal(first, second);
  assert.match(first, /Connection refused/);
});

test('the wait for a node outlasts its boot, and ends early on what will not mend', async () => {
  let now = 0;
  const clock = { now: () => now, sleep: async (ms: number) => void (now += ms) };
  const wait = (...answers: (Error | [string, number])[]) => {
    now = 0;
    const ask = async () => {
      const answer = answers.length > 1 ? answers.shift()! : answers[0];
      if (answer instanceof Error) throw answer;
      return { stdout: `status: ${answer[0]}\n`, code: answer[1], stderr: '' };
    };
    return untilReady({ node: aNode('gpu001'), clock, signal: new AbortController().signal, waitMs: 900_000, ask });
  };
  const [silent, refused] = [new MusterError('unavailable', 'Silent.'), new MusterError('auth', 'Refused.')];
  assert.equal(await wait(silent, refused, ['not run', 0], ['running', 2], ['done', 0]), null);
  assert.equal(await wait(['not started', 0]), null);
  assert.match((await wait(['running', 0], ['done', 2]))!, /ended with warnings/);
  assert.match((await wait(['error', 1]))!, /ended with errors/);
  await assert.rejects(wait(['running', 0]), /Not ready after 15m00s. cloud-init is still running/);
  await assert.rejects(wait(refused), refused);
  for (const error of [new MusterError('refused', 'Changed.'), new PermanentError('auth', 'Locked.')]) {
    await assert.rejects(wait(error), error);
    assert.equal(now, 0);
  }
});

test("Slack's tokens do not reach OpenSSH or a proxy", async (t) => {
  process.env.SLACK_BOT_TOKEN = 'dummy';
  t.after(() => delete process.env.SLACK_BOT_TOKEN);
  const { stdout } = await runToEnd('env', [], { signal: new AbortController().signal });
  assert.match(stdout, /^PATH=/m);
  assert.doesNotMatch(stdout, /SLACK_/);
});
