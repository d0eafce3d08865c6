import assert from 'node:assert/strict';
import { closeSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import * as fc from 'fast-check';
import type { Block, Disk } from '../../../packages/core/src/cloud/disk.ts';
import { noise } from '../../contract/providers/disks.ts';

export function writeSparse(path: string, bytes: number, pieces: Block[]): string {
  const fd = openSync(path, 'w');
  for (const { offset, data } of pieces) writeSync(fd, data, 0, data.length, offset);
  ftruncateSync(fd, bytes);
  closeSync(fd);
  return path;
}

/** Up to 3 MiB, with holes, written zeros and data anywhere. Its last byte is data. */
export const contents = fc
  .record({
    sectors: fc.integer({ min: 1, max: 6000 }),
    writes: fc.array(fc.tuple(fc.nat(999), fc.integer({ min: 1, max: 200_000 }), fc.boolean()), { maxLength: 6 }),
  })
  .map(({ sectors, writes }) => {
    const bytes = sectors * 512;
    const pieces = writes.map(([place, length, isBlank]) => ({
      offset: Math.floor((bytes * place) / 1000),
      data: isBlank ? Buffer.alloc(length) : Buffer.alloc(length, noise(`${place}`, 251)),
    }));
    return { bytes, pieces: [...pieces, { offset: bytes - 1, data: Buffer.of(1) }] };
  });

export const readings = fc.record({
  blockBytes: fc.constantFrom(4096, 65_536, 98_304, 524_288, 4_194_304),
  from: fc.oneof(fc.constant(0), fc.nat(2_000_000)),
});

export async function blocksIn(disk: Disk, blockBytes: number, from?: number): Promise<Block[]> {
  const blocks: Block[] = [];
  for await (const block of disk.blocks(blockBytes, from)) blocks.push(block);
  return blocks;
}

export async function assertReads(disk: Disk, whole: Buffer, { blockBytes, from } = { blockBytes: 65_536, from: 0 }) {
  const wanted: Block[] = [];
  const blank = Buffer.alloc(blockBytes);
  for (let offset = 0; offset < whole.length; offset += blockBytes) {
    const data = Buffer.concat([whole.subarray(offset, offset + blockBytes)], blockBytes);
    if (offset >= from && !data.equals(blank)) wanted.push({ offset, data });
  }
  const found = await blocksIn(disk, blockBytes, from);
  assert.deepEqual(
    found.map(({ offset }) => offset),
    wanted.map(({ offset }) => offset),
  );
  assert.ok(
    found.every(({ data }, index) => data.equals(wanted[index].data)),
    'a block differs',
  );
}
