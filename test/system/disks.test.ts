import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { inspectDisk, openDisk } from '../../packages/core/src/features/images/disk/open.ts';
import { findProgram } from '../../packages/core/src/base/programs.ts';
import { assertReads, blocksIn, contents, readings, writeSparse } from '../e2e/images/contents.ts';
import { processesIn, untilNoneIn, withPath } from '../e2e/images/processes.ts';
import { noise } from '../contract/providers/disks.ts';
import { eventually } from '../support/sandbox.ts';
import { scratchFolder } from '../support/scratch.ts';

const folder = scratchFolder('disks');
const scratch = join(folder, 'scratch,a:b');
mkdirSync(scratch);
process.chdir(folder);
after(() => rmSync(folder, { recursive: true }));

const qemuImg = (line: string) => execFileSync('qemu-img', line.split(/ +/), { encoding: 'utf8' });
const made = (options: string) => (qemuImg(`convert -f raw -O ${options} source made`), 'made');
const some = noise('some', 300_000);
const fromSome = (options: string) => (writeSparse('source', 2 ** 22, [{ offset: 1000, data: some }]), made(options));

const kinds = {
  raw: 'raw',
  qcow2: 'qcow2',
  'qcow2 of version 2': 'qcow2 -o compat=0.10,cluster_size=4k',
  'qcow2 with subclusters': 'qcow2 -o extended_l2=on,preallocation=metadata',
  'qcow2 that is compressed': 'qcow2 -c',
  'vhd that is dynamic': 'vpc',
  'vhd that is fixed': 'vpc -o subformat=fixed',
  'vhd of an exact size': 'vpc -o force_size=on',
};
for (const [kind, options] of Object.entries(kinds)) {
  test(`a ${kind} reads as what it was made from, also as QCOW2, and is never misread once cut short`, async () => {
    const property = fc.asyncProperty(
      contents,
      readings,
      fc.integer({ min: 1, max: 90 }),
      async ({ bytes, pieces }, reading, percent) => {
        const whole = readFileSync(writeSparse('source', bytes, pieces));
        const disk = await openDisk(made(options), { scratch });
        assert.equal(disk.format, kind.split(' ')[0]);
        assert.ok(/^vpc($|.*fixed)/.test(options) ? disk.bytes >= bytes : disk.bytes === bytes);
        await assertReads(disk, whole, reading);
        const copy = await disk.asQcow2();
        qemuImg(`compare -f raw -F qcow2 source ${copy.path}`);
        assert.equal(copy.bytes, statSync(copy.path).size);
        await disk.close();
        assert.deepEqual(readdirSync(scratch), []);

        // Without its footer a fixed VHD is a raw disk, whose length only a partition table can tell.
        if (/raw|fixed/.test(options)) return;
        truncateSync('made', Math.floor((statSync('made').size * percent) / 100));
        const short = await openDisk('made', { scratch }).catch((error) => assert.match(error.message, /truncated/));
        // All that went may be the padding of the last cluster.
        if (short) await assertReads(short, whole).finally(() => short.close());
      },
    );
    await fc.assert(property, {
      seed: 11 + kind.length,
      numRuns: process.env.MUSTER_TEST_THOROUGH ? 25 : 2,
      endOnFailure: true,
    });
  });
}

/** Changes both footers of a dynamic VHD, and mends their checksums. */
function editVhd(edit: (footer: Buffer) => unknown): string {
  const file = readFileSync('made');
  for (const footer of [file.subarray(0, 512), file.subarray(-512)]) {
    edit(footer.fill(0, 64, 68));
    footer.writeUInt32BE(~footer.reduce((sum, byte) => sum + byte, 0) >>> 0, 64);
  }
  writeFileSync('made', file);
  return 'made';
}

test('a VHD keeps the end that its cylinders do not reach', async () => {
  const whole = readFileSync(writeSparse('source', 2 ** 22, [{ offset: 2 ** 22 - 9, data: Buffer.from('last word') }]));
  made('vpc -o force_size=on');
  editVhd((footer) => [footer.write('vpc ', 28), footer.set([0, 120, 4, 17], 56)]);
  assert.ok(JSON.parse(qemuImg('info --output=json -f vpc made'))['virtual-size'] < whole.length);
  await assertReads(await openDisk('made', { scratch }), whole);
});

test('a disk that names another file, is encrypted or has another format is refused with no qemu-img run', async () => {
  const created = (options: string) => (qemuImg(`create -f qcow2 ${options} made 4M`), 'made');
  const unfit: [() => string, RegExp][] = [
    [() => (fromSome('raw'), created('-b source -F raw')), /names a backing file/],
    [() => created('-o data_file=data'), /names an external data file/],
    [() => (fromSome('vpc'), editVhd((footer) => footer.writeUInt32BE(4, 60))), /differencing VHD/],
    [() => created('--object secret,id=key,data=word -o encrypt.format=aes,encrypt.key-secret=key'), /is encrypted/],
    [() => (qemuImg('create -f qcow2 made 0'), 'made'), /is empty/],
    ...['vmdk', 'vhdx', 'vdi', 'qed'].map((format): [() => string, RegExp] => [
      () => fromSome(format),
      new RegExp(`qemu-img convert -f ${format} -O qcow2`),
    ]),
    [() => fromSome('vmdk -o subformat=monolithicFlat'), /a VMDK disk/],
  ];
  for (const [make, message] of unfit) {
    const path = make();
    await assert.rejects(
      withPath(scratch, () => openDisk(path, { scratch })),
      { kind: 'usage', message },
    );
  }
  await assert.rejects(inspectDisk(created('')), /nothing but zeros/);
});

test('any name is the name of a file', async () => {
  let last = fromSome('qcow2 -c');
  for (const name of ['-x', 'json:{"driver":"null-co"}', 'nbd:unix:none', 'a,size=1 "b":\\c\n$d.vhd', 'größe']) {
    renameSync(last, (last = name));
    const disk = await openDisk(name, { scratch });
    await assertReads(disk, readFileSync('source'));
    await disk.close();
  }
});

test('a compressed disk that lacks only its last bytes is refused', async () => {
  truncateSync(fromSome('qcow2 -c'), statSync('made').size - 1000);
  await assert.rejects(inspectDisk('made'), /is truncated/);
});

test('a snapshot inside a disk stays at home', async () => {
  qemuImg(`snapshot -c earlier ${fromSome('qcow2')}`);
  const disk = await openDisk('made', { scratch });
  assert.equal(qemuImg(`snapshot -l ${(await disk.asQcow2()).path}`), '');
  await disk.close();
});

test('a terabyte of holes is passed over', async () => {
  const offsets = [2 ** 20, 2 ** 39, 2 ** 40 - 2 ** 19];
  writeSparse(
    'source',
    2 ** 40,
    offsets.map((offset) => ({ offset, data: some })),
  );
  for (const options of ['', 'qcow2', 'vpc']) {
    const disk = await openDisk(options ? made(options) : 'source', { scratch });
    assert.deepEqual(
      (await blocksIn(disk, 2 ** 19)).map(({ offset }) => offset),
      offsets,
    );
  }
});

test('qemu-img ends on an abort, and with the process that started it', async () => {
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  // The real one, at 100 bytes a second.
  const script = `#!/bin/sh\n[ "$1" = convert ] && set -- "$@" -r 100 -m 1\nexec ${findProgram('qemu-img')} "$@"`;
  writeFileSync(join(bin, 'qemu-img'), script, { mode: 0o755 });
  writeSparse(
    'source',
    2 ** 24,
    [0, 2 ** 22, 2 ** 23].map((offset) => ({ offset, data: some })),
  );
  const converting = () => eventually(() => assert.ok(processesIn(scratch).length > 0));

  await withPath(bin, async () => {
    const stop = new AbortController();
    const disk = await openDisk('source', { scratch, signal: stop.signal });
    const copying = assert.rejects(disk.asQcow2(), /^Error: enough$/);
    await converting();
    stop.abort(new Error('enough'));
    await copying;
    await disk.close();
  });
  assert.deepEqual(readdirSync(scratch), []);
  await untilNoneIn(scratch);

  const env = { ...process.env, PATH: bin, SCRATCH: scratch };
  const args = [
    '--import',
    import.meta.resolve('tsx'),
    join(import.meta.dirname, '../e2e/images/reader.ts'),
    join(folder, 'source'),
    'qcow2',
  ];
  const child = spawn(process.execPath, args, { env, stdio: 'inherit' });
  await converting().finally(() => child.kill('SIGKILL'));
  await untilNoneIn(scratch);
});
