import assert from 'node:assert/strict';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { demoConfig, Sandbox } from '../support/sandbox.ts';

test('the starter config works as written, and is never overwritten', async (t) => {
  const user = new Sandbox(t);
  assert.match((await user.run('ls', 2)).stderr, /muster init/);
  await user.run('init');
  assert.match((await user.run('check')).stdout, /ok +template lab/);
  assert.match((await user.run('up lab --plan')).stdout, /simulated/);
  assert.match((await user.run('init', 2)).stderr, /exists/);
});

test('power takes a cluster, a pool, a node and a range, in several clusters at once', async (t) => {
  const user = new Sandbox(t, demoConfig());
  await Promise.all([user.run('up lab --yes'), user.run('up lab compute=1 --name two --yes')]);
  assert.equal((await user.json('power off lab/compute[001-002] lab/login001 two --yes')).operations.length, 2);
  const { stdout } = await user.run('power status lab two/compute');
  assert.deepEqual(
    stdout
      .trim()
      .split('\n')
      .map((line) => line.replace(/ +/, ' ')),
    ['lab/login001 OFF', 'lab/compute001 OFF', 'lab/compute002 OFF', 'lab/compute003 ON', 'two/compute001 OFF'],
  );
  assert.match((await user.run('power reboot lab/compute --yes', 3)).stderr, /2 of 3 nodes did not reboot/);
  assert.match((await user.run('power off two')).stdout, /already off/);
});

test('a cluster outlives its template and its config, in a store that is private', async (t) => {
  const user = new Sandbox(t, demoConfig());
  await user.run('up lab --yes');
  rmSync(join(user.folder, 'muster.yaml'));
  await user.run('scale lab compute=0 --yes');
  await user.run('scale lab compute=1 --yes');
  assert.deepEqual(await user.states('lab'), { login001: 'running', compute001: 'running' });
  for (const name of ['', ...readdirSync(user.home, { recursive: true, encoding: 'utf8' })]) {
    assert.equal(statSync(join(user.home, name)).mode & 0o077, 0, name);
  }
  await user.run('destroy lab --yes');
});

test('mistakes get their cause and a fix, as JSON too', async (t) => {
  const user = new Sandbox(t, demoConfig({ compute: 'count: 3, min: 1, max: 5' }));
  await user.run('up lab --yes');
  const mistakes: [string, RegExp][] = [
    ['scael lab compute=4', /Did you mean scale\?/],
    ['scale lba compute=4', /Did you mean lab\?/],
    ['scale lab comptue=4', /Did you mean compute\?/],
    ['scale lab compute=6', /above its max of 5/],
    ['scale lab compute=-3', /below its min of 1/],
    ['scale lab compute=1.5', /whole number/],
    ['power off lab/compute2', /Did you mean compute002\?/],
    ['power of lab', /Did you mean off\?/],
    ['ops lba', /Did you mean lab\?/],
    ['up lab --name ../escape', /cannot be a cluster's name/],
    ['up lab compute=4', /muster scale lab compute=4/],
    ['destroy lab/compute', /whole cluster/],
    ['destroy lab --timeout soon', /90s/],
    ['ls --clod sim', /Did you mean --cloud\?/],
    ['ls --config absent.yaml', /no such file/],
    ['logs ../clusters/lab', /no operation/],
  ];
  await Promise.all(
    mistakes.map(async ([line, expected]) => assert.match((await user.json(line, 2)).error.message, expected)),
  );
  assert.equal((await user.json('ops')).operations.length, 1);
});

test('a broken template is dropped, and the others work', async (t) => {
  const user = new Sandbox(
    t,
    demoConfig({ more: '  broken: {cloud: sim, image: x, pools: {a: {count: -1, size: small}}}' }),
  );
  const { templates, problems } = await user.json('templates', 3);
  assert.deepEqual(
    templates.map(({ name, pools }: any) => [name, pools[1].required, pools[1].size]),
    [['lab', 3, 'medium']],
  );
  assert.deepEqual(
    problems.map(({ line, key }: any) => [line, key]),
    [[10, 'templates.broken.pools.a.count']],
  );
  assert.match((await user.run('up broken --yes', 2)).stderr, /muster\.yaml:10: .*"-1" is not a count/);
  await user.run('up lab --yes');
  user.configure('clouds: [');
  assert.equal((await user.json('templates', 2)).problems.length, 1);
});

test('templates --json says how pools are set up and drained, and shows no secret among the vars', async (t) => {
  const pools =
    '{a: {count: 1, size: small, groups: [slurm_worker], vars: {motto: loud, db_password: hush, db: {token: hush}}}}';
  const user = new Sandbox(t, demoConfig({ more: `  other: {cloud: sim, image: x, pools: ${pools}}` }));
  const [plain, other] = (await user.json('templates')).templates;
  assert.deepEqual([plain.setup, plain.pools[0].drain], [null, null]);
  const [{ drain, drainTimeoutMs, vars }] = other.pools;
  assert.deepEqual(
    [other.setup, drain, drainTimeoutMs, vars],
    [{ playbook: null, sudo: true }, 'slurm', 86_400_000, { motto: 'loud', db_password: null, db: null }],
  );
});

test('a rehearsed cluster is not taken for the real one once the provider has changed', async (t) => {
  const user = new Sandbox(t, demoConfig());
  assert.match((await user.run('up lab --yes')).stdout, /lab is up, with 4 nodes \(simulated\)/);
  user.configure(demoConfig().replace('provider: demo, speed: 50', 'provider: aws, region: eu-west-1'));
  assert.match((await user.run('up lab --yes', 2)).stderr, /exists on demo .* now puts lab on aws/);
  await user.run('destroy lab --yes');
});
