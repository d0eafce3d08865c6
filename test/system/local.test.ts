// What is particular to the local provider, through the built program, on machines with the tiny guest.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statfsSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { findProgram } from '../../packages/core/src/base/programs.ts';
import { local } from '../../packages/core/src/providers/local/definition.ts';
import { aDisk } from '../contract/providers/disks.ts';
import { aWatch, hastyClock } from '../contract/providers/fixtures.ts';
import { aComputer } from '../fakes/local/computer.ts';
import { eventually, Sandbox } from '../support/sandbox.ts';

async function aUser(t: TestContext, changes = {}) {
  const computer = await aComputer(t);
  const user = new Sandbox(t);
  const configure = (more: object, settings = {}) => {
    const size = '1cpu-64mb';
    const pools = { login: { count: 1, size, public_ip: true }, compute: { count: 1, size } };
    const login = { user: 'debian', key: '~/.ssh/id_ed25519' };
    const lab = { cloud: 'laptop', image: 'debian-12', login, pools, ...more };
    // A plan is refused unless its disks would fit when they are full.
    for (const pool of Object.values<any>(lab.pools)) pool.disk ??= 3;
    const laptop = { provider: 'local', ...computer.cloud.settings, ...settings };
    user.configure(JSON.stringify({ clouds: { laptop }, templates: { lab } }));
  };
  configure(changes);
  const cluster = async () => (await user.json('ls lab')).clusters[0];
  const refusal = async (line: string, env = {}) => {
    const { code, stderr } = await user.start(line, env).finished;
    assert.notEqual(code, 0, line);
    return stderr;
  };
  return { ...computer, user, configure, cluster, refusal };
}

test('machines cost nothing, outlive their command, and are stopped after the computer restarts', async (t) => {
  const { user, cluster, kill, processes } = await aUser(t);
  const { stdout, stderr } = await user.run('up lab --yes');
  assert.match(stdout, /emulate the processor, which is slow/);
  assert.match(stderr, /fetch debian-12/);
  assert.doesNotMatch(stdout, /simulated|ssh_from|No price/);
  const { nodes, rate } = await cluster();
  assert.deepEqual([rate.hourly.unknown, rate.hourly.known.map(({ amount }) => amount)], [[], [0]]);
  assert.deepEqual(
    nodes.map(({ privateIp, publicIp, sshPort }) => [privateIp.slice(0, 7), publicIp, typeof sshPort]),
    [
      ['10.0.0.', '127.0.0.1', 'number'],
      ['10.0.0.', null, 'undefined'],
    ],
  );
  assert.match(
    (await user.run('ssh-config lab')).stdout,
    new RegExp(`HostName 127.0.0.1\n.*\n +Port ${nodes[0].sshPort}\n`),
  );
  const forwards = processes().flatMap(({ args }) => args.join(' ').match(/hostfwd=[^-]*/g) ?? []);
  assert.deepEqual(forwards, [`hostfwd=tcp:127.0.0.1:${nodes[0].sshPort}`]);

  await kill();
  assert.deepEqual(await user.states('lab'), { login001: 'stopped', compute001: 'stopped' });
  const squatter = createServer().listen(nodes[0].sshPort, '127.0.0.1');
  t.after(() => squatter.close());
  await once(squatter, 'listening');
  await user.run('power on lab --yes');
  const [again] = (await cluster()).nodes;
  assert.deepEqual([again.id, again.state, again.sshPort !== nodes[0].sshPort], [nodes[0].id, 'running', true]);

  await user.run('power off lab --yes');
  await eventually(() => assert.deepEqual(processes(), []));
});

test('a switch that has ended is reported, and `up` starts it again', async (t) => {
  const { user, cluster, kill, processes } = await aUser(t);
  await user.run('up lab --yes');
  await kill('switch');
  assert.match(JSON.stringify(await cluster()), /connects its nodes has ended/);
  await user.run('up lab --yes');
  assert.equal((await cluster()).state, 'ready');
  assert.equal(processes().filter(({ name }) => name === 'switch').length, 1);
});

test('a lost store loses no machine', async (t) => {
  const { user, leftovers } = await aUser(t);
  await user.run('up lab --yes');
  rmSync(user.home, { recursive: true });
  await user.run('adopt lab --yes');
  await user.run('destroy lab --yes');
  assert.deepEqual(await leftovers(), []);
});

test('an empty folder in place of its own is not taken for a cluster that has gone', async (t) => {
  const { user, folder, refusal, leftovers } = await aUser(t);
  await user.run('up lab --yes');
  await user.run('power off lab --yes');
  renameSync(folder, `${folder} away`);
  mkdirSync(folder);
  for (const line of ['destroy lab --yes', 'up lab --yes'])
    assert.match(await refusal(line), /is not the folder that lab was started in. Mount its disk/);
  rmSync(folder, { recursive: true });
  renameSync(`${folder} away`, folder);
  await user.run('destroy lab --yes');
  assert.deepEqual(await leftovers(), []);
});

test('a cluster keeps its image when the download is deleted, and no plan speaks of a bill', async (t) => {
  const { user, folder, mirror, configure } = await aUser(t);
  await user.run('up lab --yes');
  rmSync(join(folder, 'downloads'), { recursive: true });
  const lines = ['rebuild lab/compute', 'volume create lab/data --size 1', 'volume backup lab/data', 'power off lab'];
  for (const line of lines)
    assert.doesNotMatch((await user.run(`${line} --yes`)).stdout, /billed|No price|unknown/, line);
  configure({ image: 'debian-13' });
  await user.run('up lab --update --yes');
  await user.run('rebuild lab/compute --yes');
  assert.deepEqual(mirror.fetched, ['debian-12', 'debian-13']);
  assert.doesNotMatch((await user.run('destroy lab --yes')).stdout, /billed/);
});

test('each published image is fetched once, and kept only if it matches its checksum', async (t) => {
  const images = ['debian-12', 'debian-13', 'ubuntu-24.04', 'rocky-9'];
  const pools = Object.fromEntries(
    images.map((image, index) => [`p${index}x`, { count: 0, size: '1cpu-64mb', image, disk: 10 }]),
  );
  const { user, mirror, folder, refusal, configure } = await aUser(t, { pools });
  const kept = () =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /^partial\/|qcow2$/.test(name));
  for (const [fault, message] of [
    [(response) => response.end('other bytes'), /does not match its checksum/],
    [(response) => response.writeHead(503).end(), /answers 503/],
    [
      (response) => response.writeHead(200, { 'content-length': 99 }).write('cut', () => response.destroy()),
      /Try again/,
    ],
  ] as const) {
    mirror.fault = fault;
    assert.match(await refusal('up lab --yes'), new RegExp(`Could not fetch debian-12 .*${message.source}`));
    assert.deepEqual(kept(), []);
  }
  mirror.fault = undefined;
  await user.run('up lab --yes');
  await user.run('up lab --name two p0x=1 --yes');
  assert.deepEqual(mirror.fetched, images);

  configure({ pools }, { image_mirror: 'https://ada:hunter2@mirror.example.org' });
  assert.match(await refusal('up lab --name three --yes'), /^(?![^]*hunter2)[^]*image_mirror.*no user, password/);
});

test('a plan that needs more memory or disk than there is is refused', async (t) => {
  const { user, refusal, folder, leftovers } = await aUser(t);
  const { bavail, bsize } = statfsSync(folder);
  const [memoryGb, diskGb] = [Math.ceil(totalmem() / 2 ** 30), Math.ceil((bavail * bsize) / 2 ** 30) + 50];
  assert.match(
    await refusal(`up lab compute=${memoryGb * 16} --yes`),
    /needs [\d.]+ GB of memory, and this computer has/,
  );
  assert.deepEqual(await leftovers(), []);
  await user.run('up lab --yes');
  for (const [line, message] of [
    [`add lab/compute --size 1cpu-${memoryGb}gb`, /of memory.*local nodes already use 0.1 GB/],
    [`set lab/compute --size 1cpu-${memoryGb}gb --force`, /of memory/],
    [`volume create lab/data --size ${diskGb}`, /GB of disk, and .* has [\d.]+ GB free/],
  ] as const)
    assert.match(await refusal(`${line} --plan`), message, line);
  await user.run('power off lab --yes');
  await user.run(`set lab/compute --size 1cpu-${memoryGb + 1}gb --yes`);
  assert.match(await refusal('power on lab --plan'), /of memory/);
});

test('what this computer lacks is named, with its fix', async (t) => {
  const { user, refusal, configure, leftovers } = await aUser(t);
  const bin = join(user.folder, 'bin');
  mkdirSync(bin);
  symlinkSync(findProgram('apt-get')!, join(bin, 'apt-get'));
  assert.match(
    await refusal('up lab --yes', { PATH: bin }),
    /needs qemu-system-x86_64.*`sudo apt-get install qemu-utils qemu-system-x86`/,
  );
  writeFileSync(join(bin, 'qemu-system-x86_64'), '#!/bin/sh\necho QEMU emulator version 6.2.0\n', { mode: 0o755 });
  assert.match(await refusal('up lab --yes', { PATH: bin }), /needs QEMU 7.2 or later.* is 6.2/);
  assert.match(await refusal('up lab --yes', { MUSTER_ACCEL: 'fast' }), /MUSTER_ACCEL is fast. Set it to tcg/);

  for (const [changes, message] of [
    [{ image: 'debian-14' }, /no image debian-14.*Choose from: debian-12, debian-13, rocky-9, ubuntu-24.04/],
    [{ image: 'rocky-9' }, /at least 10 GB/],
    [{ pools: { a: { count: 1, size: 'c5.large' } } }, /no size c5.large.*2cpu-4gb/],
    [{ pools: { a: { count: 1, size: 'small', spot: true } } }, /no spot machines/],
    [{ network: { existing: 'subnet-1' } }, /network of its own/],
    [{ proxy_command: 'nc %h %p' }, /Remove `proxy_command`/],
    [{ pools: { a: { count: 1, size: 'small', groups: ['common'] } } }, /Give a pool `public_ip: true`/],
  ] as const) {
    configure(changes);
    assert.match(await refusal('up lab --yes'), message);
  }
  configure({}, { folder: join(user.folder, 'unmounted') });
  assert.match(await refusal('up lab --yes'), /There is no .*unmounted. Make it, or mount its disk/);
  assert.deepEqual(await leftovers(), []);
});

test('a QEMU that does not start leaves no machine, and says why', async (t) => {
  const { user, refusal, leftovers } = await aUser(t);
  const failing = `#!/bin/sh\n[ "$1" != --version ] || exec echo 9.0\necho 'cannot set up guest memory' >&2\nexit 1\n`;
  writeFileSync(join(user.folder, 'qemu-system-x86_64'), failing, { mode: 0o755 });
  assert.match(
    await refusal('up lab --yes', { PATH: `${user.folder}:${user.env.PATH}` }),
    /QEMU did not start \(cannot set up/,
  );
  assert.deepEqual(
    (await leftovers()).filter((name) => name.includes('vm-')),
    [],
  );
});

test('with no public node, a private address is never dialled', async (t) => {
  const { user, refusal } = await aUser(t, { pools: { a: { count: 1, size: '1cpu-64mb' } } });
  await user.run('up lab --yes');
  assert.match(await refusal('ssh lab --json'), /no reachable address. Give a pool `public_ip: true`/);
});

test('an image for UEFI gets that firmware', async (t) => {
  const { user, cloud, folder } = await aUser(t, { image: 'modern', pools: { a: { count: 1, size: '1cpu-256mb' } } });
  const imaging = await (await local.open(cloud, { home: '', clock: hastyClock })).imaging!();
  const watch = { ...aWatch(), resumeFrom: null, checkpoint() {}, progress() {} };
  const image = { key: crypto.randomUUID(), name: 'modern', baked: [] };
  await imaging.upload(image, aDisk(user.folder, 'modern').disk, { architecture: 'x86_64', firmware: 'uefi' }, watch);
  await user.run('up lab --yes');
  const log = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((name) => name.endsWith('console.log'))!;
  await eventually(() => assert.match(readFileSync(join(folder, log), 'latin1'), /BdsDxe/), 180_000);
});
