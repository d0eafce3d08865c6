import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeSparse } from '../e2e/images/contents.ts';
import { noise } from '../contract/providers/disks.ts';
import { heading, lifetime, report } from './measure.ts';

const folder = mkdtempSync(join(tmpdir(), 'muster-bench-'));
lifetime.after(() => rmSync(folder, { recursive: true }));
const data = noise('bench', 2 ** 20);

/** Reads every block of a QCOW2 disk, whose data is spread evenly over it. */
function read(gibibytes: number, dataMebibytes: number): { megabytes: number; seconds: number } {
  const bytes = gibibytes * 2 ** 30;
  const pieces = Array.from({ length: dataMebibytes }, (_, index) => ({
    offset: (index * bytes) / dataMebibytes,
    data,
  }));
  const [raw, disk] = [writeSparse(join(folder, 'raw'), bytes, pieces), join(folder, 'disk')];
  execFileSync('qemu-img', ['convert', '-f', 'raw', '-O', 'qcow2', raw, disk]);
  rmSync(raw);
  const args = ['--import', 'tsx', join(import.meta.dirname, '../e2e/images/reader.ts'), disk];
  const began = performance.now();
  const result = JSON.parse(
    execFileSync(process.execPath, args, { env: { ...process.env, SCRATCH: folder }, encoding: 'utf8' }),
  );
  assert.equal(result.bytes, dataMebibytes * 2 ** 20);
  return { megabytes: result.megabytes, seconds: (performance.now() - began) / 1000 };
}

heading('Disks: reading the blocks of a QCOW2');
const [small, large] = [read(1, 256), read(64, 2048)];
report('peak memory, 1 GiB with 256 MiB of data', small.megabytes, 'MB');
report('peak memory, 64 GiB with 2 GiB of data', large.megabytes, 'MB');
report('  against the small one', large.megabytes / small.megabytes, 'times', 1.25);
report('1 TiB with 16 MiB of data', read(1024, 16).seconds, 's', 5);
