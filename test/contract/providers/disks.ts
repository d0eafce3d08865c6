import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Block, Disk } from '../../../packages/core/src/cloud/disk.ts';

const cluster = 65_536;

/** Scattered, so that no two share a block of 4 MiB. The size is no whole number of any cloud's blocks. */
const places = [0, 5, 9, 14, 22, 27, 33, 41, 48].map((mebibytes) => mebibytes * 2 ** 20);
const bytes = places.at(-1)! + 1536;

export function noise(seed: string, length: number): Buffer {
  return createHash('shake256', { outputLength: length }).update(seed).digest();
}

/** A header, the two tables of reference counts, the two of clusters, and then the data: one cluster each. */
function qcow2Of(pieces: Block[]): Buffer {
  const file = Buffer.alloc((5 + pieces.length) * cluster);
  const point = (from: number, to: number, flags = 1n << 63n) =>
    file.writeBigUInt64BE(BigInt(to * cluster) | flags, from);
  file.write('QFI\xfb\0\0\0\x02', 'latin1');
  file.writeUInt32BE(Math.log2(cluster), 20);
  file.writeBigUInt64BE(BigInt(bytes), 24);
  file.writeUInt32BE(1, 36);
  point(40, 3, 0n);
  point(48, 1, 0n);
  file.writeUInt32BE(1, 56);
  point(cluster, 2, 0n);
  for (let index = 0; index < 5 + pieces.length; index++) file.writeUInt16BE(1, 2 * cluster + 2 * index);
  point(3 * cluster, 4);
  for (const [index, { offset, data }] of pieces.entries()) {
    point(4 * cluster + (8 * offset) / cluster, 5 + index);
    data.copy(file, (5 + index) * cluster);
  }
  return file;
}

/** A disk of 48 MiB with little in it, which needs no qemu-img. `before` is awaited ahead of each block that it gives. */
export function aDisk(folder: string, seed: string, before: (given: number) => unknown = () => undefined) {
  const pieces = places.map((offset) => ({ offset, data: noise(`${seed} ${offset}`, 1536) }));
  const qcow2 = qcow2Of(pieces);
  const given: number[] = [];
  const disk: Disk = {
    format: 'qcow2',
    bytes,
    async *blocks(blockBytes, from = 0) {
      const starts = pieces.flatMap(({ offset, data }) =>
        [0, 512, 1024].filter((at) => at < data.length).map((at) => offset + at - ((offset + at) % blockBytes)),
      );
      for (const start of new Set(starts.filter((offset) => offset >= from))) {
        const data = Buffer.alloc(blockBytes);
        for (const piece of pieces) {
          const at = piece.offset - start;
          if (at < blockBytes && -at < piece.data.length) piece.data.copy(data, Math.max(0, at), Math.max(0, -at));
        }
        await before(given.length);
        given.push(start);
        yield { offset: start, data };
      }
    },
    async asQcow2() {
      const path = join(folder, `${seed}.qcow2`);
      writeFileSync(path, qcow2);
      return { path, bytes: qcow2.length };
    },
    close: () => Promise.resolve(),
  };
  return { disk, pieces, qcow2, given };
}

const blank = Buffer.alloc(512);

/** Each sector that is not zeros, as its offset and a digest, however the blocks were cut. */
export function sectorsOf(blocks: Block[]): string[] {
  const found: string[] = [];
  for (const { offset, data } of blocks.toSorted((a, b) => a.offset - b.offset)) {
    for (let at = 0; at < data.length; at += 512) {
      if (blank.compare(data, at, Math.min(at + 512, data.length)) === 0) continue;
      const sector = data.subarray(at, at + 512);
      found.push(`${offset + at} ${createHash('sha1').update(sector).digest('hex')}`);
    }
  }
  return found;
}
