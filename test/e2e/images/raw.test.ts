import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { inspectDisk, openDisk } from '../../../packages/core/src/features/images/disk/open.ts';
import { requireRoom } from '../../../packages/core/src/features/images/local-file.ts';
import { aDisk } from '../../contract/providers/disks.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { assertReads, blocksIn, contents, readings, writeSparse } from './contents.ts';

const scratch = scratchFolder();
after(() => rmSync(scratch, { recursive: true }));
process.env.PATH = scratch;

const path = join(scratch, 'disk');
const holding = (data: Buffer | string) => (writeFileSync(path, data), path);

test('a raw disk gives exactly its blocks that hold data, with no qemu-img', async () => {
  const property = fc.asyncProperty(contents, readings, async ({ bytes, pieces }, reading) => {
    const disk = await openDisk(writeSparse(path, bytes, pieces), { scratch });
    assert.deepEqual([disk.format, disk.bytes], ['raw', bytes]);
    await assertReads(disk, readFileSync(path), reading);
  });
  await fc.assert(property, { seed: 11, numRuns: 30 });
});

test('what needs qemu-img, or more room, says so', async () => {
  const missing = { kind: 'usage', message: /needs qemu-img, which is not on the PATH. Install it with .*qemu-utils/ };
  await assert.rejects((await openDisk(holding('x'.repeat(700)), { scratch })).asQcow2(), missing);
  await assert.rejects(inspectDisk(holding(aDisk(scratch, 'a').qcow2)), missing);
  await assert.rejects(requireRoom(scratch, 1e18, 'It'), /It needs up to \d+ MB in .*, which has \d+ MB free/);
});

test('a disk that changes has another fingerprint, and is not read to the end', async () => {
  const disk = await openDisk(holding('x'.repeat(700)), { scratch });
  assert.equal((await inspectDisk(path)).fingerprint, disk.fingerprint);
  appendFileSync(path, 'y');
  assert.notEqual((await inspectDisk(path)).fingerprint, disk.fingerprint);
  await assert.rejects(blocksIn(disk, 512), /changed while it was read/);
});

test('what is no disk is refused, with what to do', async () => {
  const unfit: [Buffer | string, RegExp][] = [
    ['', /is empty/],
    [Buffer.alloc(70_000), /nothing but zeros/],
    ['hello', /only 5 bytes/],
    [Buffer.from('QFI\xfb', 'latin1'), /truncated/],
    [gzipSync('disk'), /gunzip/],
    [Buffer.from('\xfd7zXZ\0', 'latin1'), /unxz/],
    [`${'\0'.repeat(32_768)}\x01CD001`, /an ISO.*--kickstart/],
  ];
  for (const [data, message] of unfit) await assert.rejects(inspectDisk(holding(data)), { kind: 'usage', message });
  await assert.rejects(inspectDisk(scratch), /is a folder/);
  await assert.rejects(inspectDisk('/dev/null'), /a device or a pipe/);
  await assert.rejects(inspectDisk(join(scratch, 'no\x1b')), /no\? does not exist/);
});

function partitioned(code: boolean, types: string[] | number, sectors = 100): string {
  const disk = Buffer.alloc(100 * 512);
  disk[0] = Number(code);
  disk.writeUInt16BE(0x55aa, 510);
  disk[450] = typeof types === 'number' ? types : 0xee;
  disk.writeUInt32LE(sectors, 458);
  if (typeof types === 'number') return holding(disk);
  disk.write('EFI PART', 512);
  for (const [at, value] of [
    [584, 2],
    [592, 128],
    [596, 128],
  ])
    disk.writeUInt32LE(value, at);
  for (const [index, type] of types.entries()) {
    const fields = type.split('-').map((field) => Buffer.from(field, 'hex'));
    Buffer.concat(fields.map((field, at) => (at < 3 ? Buffer.from(field.toReversed()) : field))).copy(
      disk,
      1024 + 128 * index,
    );
    disk.writeUInt32LE(sectors - 1, 1064 + 128 * index);
  }
  return holding(disk);
}

test('the partition table tells the firmware, and that a disk was cut short', async () => {
  const [efi, biosBoot] = ['C12A7328-F81F-11D2-BA4B-00A0C93EC93B', '21686148-6449-6E6F-744E-656564454649'];
  const cases: [boolean, string[] | number, string | null][] = [
    [true, 0x83, 'bios'],
    [false, 0x83, null],
    [false, 0xef, 'uefi'],
    [true, [efi], 'uefi'],
    [true, [biosBoot, efi], 'bios'],
    [false, [biosBoot, efi], 'uefi'],
  ];
  for (const [code, types, firmware] of cases) {
    assert.equal((await inspectDisk(partitioned(code, types))).firmware, firmware);
    await assert.rejects(
      inspectDisk(partitioned(code, types, 101)),
      /truncated: it has 51200 bytes, and its partitions need 51712/,
    );
  }
});
