import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { grammar } from '../../../entry/grammar.ts';
import { instantSession } from '../../../packages/core/src/app/instant-session.ts';
import { VirtualClock } from '../../../packages/core/src/base/virtual-clock.ts';
import * as engine from '../../../packages/core/src/app/api.ts';
import { type Line, locate, textOf } from '../../../packages/core/src/index.ts';
import { readArchive } from '../../../packages/tui/src/cli/elasticluster/archive.ts';
import { parse } from '../../../packages/tui/src/cli/elasticluster/parse.ts';
import { run } from '../../../packages/tui/src/cli/elasticluster/run.ts';
import { verbs } from '../../../packages/tui/src/cli/elasticluster/table.ts';
import * as translate from '../../../packages/tui/src/cli/elasticluster/translate.ts';
import { Output } from '../../../packages/tui/src/cli/output.ts';
import { publicKey } from '../../contract/providers/fixtures.ts';
import { onDisk } from '../../support/on-disk.ts';
import { demoConfig, Sandbox } from '../../support/sandbox.ts';
import { zipOf } from '../../support/zip.ts';

class Kept extends Output {
  stdout = '';
  stderr = '';
  override result(lines: readonly Line[]) {
    this.stdout += lines.map((line) => `${textOf(line)}\n`).join('');
  }
  override aside(lines: readonly Line[]) {
    this.stderr += lines.map((line) => `${textOf(line)}\n`).join('');
  }
}

const output = new Kept(false);
const withKey = demoConfig({
  compute: 'count: 3, vars: {motd: private-words}',
  more: '    login: {user: ubuntu, key: ~/.ssh/id_ed25519}\n',
});
const privateKey = '-----BEGIN OPENSSH PRIVATE KEY-----\nnot really\n';

function user(t: TestContext, config = withKey) {
  const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
  t.after(() => rmSync(folder, { recursive: true }));
  process.env.HOME = folder;
  const at = (...parts: string[]) => join(folder, ...parts);
  mkdirSync(at('.ssh'));
  writeFileSync(at('.ssh', 'id_ed25519'), privateKey);
  writeFileSync(at('.ssh', 'id_ed25519.pub'), publicKey);
  writeFileSync(at('muster.yaml'), config);
  const clock = new VirtualClock(1_900_000_000_000);
  const locations = { ...locate({ MUSTER_HOME: at('store') }), usualConfigs: [at('muster.yaml')] };
  const open = (where = locations) =>
    instantSession(engine.openSession({ actor: 'test', runnerScript: '', locations: where }), clock);
  const shell: any = {
    grammar,
    version: '1.2.3',
    output,
    locations,
    onInterrupt() {},
    open: async (where: any) => ({ engine, session: open(where) }),
  };
  /** With no `answer`, a question fails the test. */
  async function elasticluster(line: string, code = 0, answer?: boolean) {
    output.stdout = output.stderr = '';
    let asked = 0;
    const ended = await run(shell, line.split(' ').filter(Boolean), async () => (asked++, answer ?? false));
    assert.equal(ended, code, `${line}\n${output.stdout}${output.stderr}`);
    assert.equal(asked, answer === undefined ? 0 : 1, line);
    return { stdout: output.stdout, stderr: output.stderr };
  }
  const nodes = async (name = 'lab') =>
    Object.values<any[]>(JSON.parse((await elasticluster(`list-nodes ${name} --json`)).stdout).nodes).flat();
  return { at, elasticluster, nodes, store: open().store };
}

test('words are read as argparse reads them', async (t) => {
  const read = (line: string) => {
    const { args, values, switches } = parse(verbs, line.split(' '));
    return [args, Object.fromEntries(values), [...switches]];
  };
  assert.deepEqual(read('-vvv --conf=a -sb start -p2 lab --no-s --nod 1:x -n y'), [
    ['lab'],
    { name: 'y', nodes: '1:x', 'max-concurrent-requests': '2', storage: 'b', config: 'a' },
    ['no-setup', 'verbose'],
  ]);
  assert.deepEqual(read('ssh lab -n gpu001 -- grep -n -- --version'), [
    ['lab', 'grep', '-n', '--', '--version'],
    { node: 'gpu001' },
    [],
  ]);
  const { elasticluster } = user(t);
  assert.match((await elasticluster('start lab --no', 2)).stderr, /ambiguous option/);
  assert.match((await elasticluster('stop lab --frobnicate', 2)).stderr, /unrecognized arguments: --frobnicate/);
  assert.match((await elasticluster('', 2)).stderr, /name a command/);
  assert.match((await elasticluster('resize -h')).stdout, /usage: elasticluster resize[^]*--remove/);
  assert.match((await elasticluster('list --version')).stdout, /^elasticluster version 1\.2\.3/);
  assert.match((await elasticluster('gc3pie-config lab -a x', 1)).stderr, /does not offer gc3pie-config/);
  assert.match((await elasticluster('-c nowhere list', 1)).stderr, /no config at .*nowhere/);
  assert.match((await elasticluster('-v list')).stderr, /--verbose has no effect/);
});

test('a cluster is started, listed, resized, paused, resumed and stopped', async (t) => {
  const { elasticluster, nodes, store } = user(t);
  const names = async () => (await nodes('ws')).map(({ name }) => name).join(' ');
  const states = async () => [...new Set((await nodes('ws')).map(({ state }) => state))];
  const started = await elasticluster('start lab -n ws --nodes 2:compute -p 1');
  assert.match(
    started.stdout,
    /`ws` is ready!\n\nCluster name: {5}ws\nCluster template: lab\nDefault ssh to node: login001\n- login nodes: 1\n- compute nodes: 2\n/,
  );
  assert.match((await elasticluster('start lab -n ws --nodes 9:compute')).stderr, /--nodes has no effect/);
  assert.match(
    (await elasticluster('list')).stdout,
    /\nws \n--\n {2}name: {11}ws\n {2}template: {7}lab\n {2}- login nodes: 1\n/,
  );
  const [login] = await nodes('ws');
  assert.equal(login.ips.length, 2);
  const text = (await elasticluster('list-nodes ws -u')).stdout;
  assert.ok(text.includes(`  - login001\n    connection IP: ${login.ips[1]}\n    IPs:    ${login.ips.join(', ')}\n`));
  assert.match((await elasticluster('list-nodes ws --json')).stdout, /^\{"name": "ws", "template": "lab", .*\}\n$/);
  assert.match((await elasticluster('list-nodes ws --pretty')).stdout, /^\{\n {4}"name": "ws",\n/);

  await elasticluster('resize ws -a 2:compute,1:login');
  await elasticluster('resize ws -a 1:compute -r 1:login,2:compute', 75, false);
  assert.equal(await names(), 'login001 login002 compute001 compute002 compute003 compute004');
  await elasticluster('resize ws -a 1:compute -r 1:login,2:compute', 0, true);
  await elasticluster('remove-node ws compute002', 0, true);
  assert.equal(await names(), 'login001 compute001 compute003');

  await elasticluster('pause ws', 75, false);
  assert.deepEqual(await states(), ['running']);
  await elasticluster('pause ws --yes');
  assert.deepEqual(await states(), ['stopped']);
  await elasticluster('resume ws');
  assert.deepEqual(await states(), ['running']);
  await elasticluster('stop ws', 75, false);
  assert.match((await elasticluster('stop ws -y --wait --force')).stderr, /--wait has no effect/);
  assert.deepEqual(onDisk(store).clusters.keys(), []);
  assert.equal((await elasticluster('list')).stdout, 'No clusters found.\n');
  for (const verb of ['stop', 'pause', 'resume']) await elasticluster(`${verb} ws`, 66);
  for (const verb of ['resize', 'list-nodes', 'setup', 'ssh', 'export']) await elasticluster(`${verb} ws`, 1);
});

test('a bad count, kind or node changes nothing', async (t) => {
  const { elasticluster, store } = user(t);
  for (const counts of ['compute:4', '4', '1:a:b', '1.5:compute', '2:compute,', '-1:compute'])
    assert.match((await elasticluster(`start lab --nodes=${counts}`, 1)).stderr, /is not N:KIND/);
  assert.match((await elasticluster('start lab --nodes 1:comptue', 1)).stderr, /Did you mean compute/);
  assert.deepEqual(onDisk(store).operationIds(), []);
  await elasticluster('start lab');
  assert.match((await elasticluster('resize lab -a 1:compute -r 1:gpu --yes', 1)).stderr, /no pool named gpu/);
  assert.match((await elasticluster('resize lab -a 1:compute -t other', 1)).stderr, /its own template, lab/);
  assert.match((await elasticluster('remove-node lab compute --yes', 1)).stderr, /no node named compute/);
  await elasticluster('pause lab/compute --yes', 66);
  await elasticluster('resize lab -r 0:compute --yes');
  await elasticluster('resize lab --force');
  assert.match((await elasticluster('start lab -n two -p many', 1)).stderr, /many is not a count/);
  assert.equal(onDisk(store).operationIds().length, 1);
});

test('templates are listed by pattern, and a broken one does not fail the list', async (t) => {
  const { elasticluster } = user(t, demoConfig({ more: '  broken: {cloud: nowhere}\n' }));
  const { stdout, stderr } = await elasticluster('list-templates l* [!x]a?');
  assert.match(stdout, /^1 cluster templates found in .*\n1 .*\n\nname: {5}lab\nlogin nodes: 1\ncompute nodes: 3\n$/);
  assert.match(stderr, /broken/);
  assert.doesNotMatch((await elasticluster('list-templates l.b')).stdout, /name:/);
});

test('-s keeps clusters apart, and a cluster that ElastiCluster has is not started twice', async (t) => {
  const { at, elasticluster, store } = user(t);
  await elasticluster(`-s ${at('other')} start lab`);
  assert.ok(existsSync(at('other', 'muster', 'clusters', 'lab.json')));
  mkdirSync(at('.elasticluster', 'storage'), { recursive: true });
  writeFileSync(at('.elasticluster', 'storage', 'lab.yaml'), 'name: lab\n');
  for (const [line, code] of [
    ['start lab', 1],
    ['stop lab', 66],
    ['list', 0],
  ] as const)
    assert.match((await elasticluster(line, code)).stderr, /muster adopt \S+lab.yaml --from-elasticluster/);
  assert.deepEqual(onDisk(store).clusters.keys(), []);
});

test("Muster's own commands know of a cluster that ElastiCluster has", async (t) => {
  const box = new Sandbox(t, demoConfig());
  mkdirSync(join(box.folder, '.elasticluster', 'storage'), { recursive: true });
  writeFileSync(join(box.folder, '.elasticluster', 'storage', 'lab.json'), '{}');
  assert.match((await box.run('up lab --plan')).stdout, /starts a second lab.*lab.json --from-elasticluster/);
  assert.match((await box.run('adopt lab', 2)).stderr, /lab.json --from-elasticluster/);
});

test('`config convert > muster.yaml` does not read the file that the shell has just made', async (t) => {
  const box = new Sandbox(t, '');
  mkdirSync(join(box.folder, '.elasticluster'));
  const cloud = '[cloud/mock]\nprovider=ec2_boto\nec2_region=eu-west-1\n';
  writeFileSync(join(box.folder, '.elasticluster', 'config'), cloud);
  assert.match((await box.run('config convert')).stdout, /mock:\n +provider: aws/);
});

test('every verb that drains takes the --force that its refusal advises', async (t) => {
  const { elasticluster } = user(t);
  await elasticluster('start lab');
  for (const line of ['resize lab -r 1:compute', 'remove-node lab compute001', 'pause lab'])
    assert.match((await elasticluster(`${line} --force -y`)).stdout, /^Plan: .* --force/);
});

test('further words reach ssh, sftp and Ansible', () => {
  const context: any = { name: 'lab', args: ['lab', '-b', 'a b'], values: new Map([['node', 'gpu001']]) };
  const planned: any = { kind: 'program', program: { args: ['-o', 'x', '--', 'lab.gpu001'] } };
  const argsOf = (program: 'ssh' | 'sftp') =>
    (translate.connect(program, context).adjust!(planned) as any).program.args;
  assert.deepEqual(translate.connect('ssh', context).request, { command: 'ssh', target: 'lab/gpu001' });
  assert.deepEqual(argsOf('ssh'), ['-o', 'x', 'lab.gpu001', '-b', 'a b']);
  assert.deepEqual(argsOf('sftp'), ['-o', 'x', '-b', 'a b', 'lab.gpu001']);
  assert.deepEqual(translate.setup(context).request, { command: 'setup', cluster: 'lab', ansibleArgs: ['-b', 'a b'] });
});

test('an export holds keys only if asked to, and an import takes the cluster over with them', async (t) => {
  const { at, elasticluster, nodes, store } = user(t);
  await elasticluster('start lab');
  const ids = async (name: string) => (await nodes(name)).map((node) => node.instance_id);
  const [before, { id }] = [await ids('lab'), onDisk(store).clusters.get('lab')!];
  const [zip, hostKeys] = [at('out.zip'), store.hostKeys.file(`${id}.known_hosts`)];
  mkdirSync(store.hostKeys.path, { recursive: true });
  writeFileSync(hostKeys, 'i-1 ssh-ed25519 AAAA\n');

  await elasticluster(`export lab -o ${at('out')} --save-keys`, 75, false);
  assert.ok(!existsSync(zip));
  await elasticluster(`export lab -o ${at('out')}`);
  assert.doesNotMatch([...readArchive(zip).values()].join(), /PRIVATE KEY|private-words/);
  assert.match((await elasticluster(`export lab -o ${zip}`, 1)).stderr, /--overwrite/);
  await elasticluster(`export lab -o ${zip} --overwrite --save-keys`, 0, true);
  assert.equal(statSync(zip).mode & 0o777, 0o600);

  assert.match((await elasticluster(`import ${zip}`, 1)).stderr, /--rename/);
  assert.match((await elasticluster(`import ${zip} --rename twin`, 1)).stderr, /in this store already, as lab/);
  assert.deepEqual(readdirSync(at('.elasticluster', 'storage')), []);
  await store.clusters.delete('lab');
  rmSync(hostKeys);
  await elasticluster(`import ${zip} --rename twin`);
  assert.deepEqual(await ids('twin'), before);
  const { key } = onDisk(store).clusters.get('twin')!.template.login!;
  assert.ok(key.startsWith(at('.elasticluster', 'storage')));
  assert.deepEqual([readFileSync(key, 'utf8'), statSync(key).mode & 0o777], [privateKey, 0o600]);
  assert.equal(readFileSync(hostKeys, 'utf8'), 'i-1 ssh-ed25519 AAAA\n');
});

test('a zip that is no export is refused', async (t) => {
  const { at, elasticluster } = user(t);
  const cases: [string | Buffer, RegExp][] = [
    ['plain text', /cannot be read as a zip/],
    [zipOf({ 'notes.txt': '' }), /holds no cluster/],
    [zipOf({ '../lab.yaml': '' }), /points outside it/],
    [zipOf({ 'lab.yaml': ' '.repeat(17 * 2 ** 20) }), /at most 16 MB/],
    [zipOf({ 'cluster.muster': '{"id": "../x"}' }), /no valid id/],
  ];
  for (const [content, complaint] of cases) {
    writeFileSync(at('in.zip'), content);
    assert.match((await elasticluster(`import ${at('in.zip')}`, 1)).stderr, complaint);
  }
});
