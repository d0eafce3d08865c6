import { open } from 'node:fs/promises';
import { findProgram } from '../../../base/programs.ts';
import type { Block } from '../../../cloud/disk.ts';
import { findFile, unfit } from '../local-file.ts';
import { type Extent, extentsOf, type DiskFile } from './qemu-img.ts';

const chunkBytes = 1 << 20;
const zeros = Buffer.alloc(chunkBytes);

/** Node cannot ask where a file's holes are, so without qemu-img all of a raw disk is read. */
export function dataOf(source: DiskFile): AsyncIterable<Extent> | Extent[] {
  const isAlone = source.driver === 'raw' && !findProgram('qemu-img');
  return isAlone ? [{ start: 0, length: source.bytes, offset: 0 }] : extentsOf(source);
}

export async function requireUnchanged(source: DiskFile): Promise<void> {
  const { fingerprint } = await findFile(source.path, 'a disk');
  if (fingerprint !== source.fingerprint)
    throw unfit(source, 'changed while it was read. Start again when nothing is writing to it.');
}

/** Each is good until the next is asked for. */
async function* chunksOf(source: DiskFile, first: number, unpacked: string | undefined): AsyncGenerator<Block> {
  const buffer = Buffer.allocUnsafe(chunkBytes);
  const handle = await open(unpacked ?? source.path);
  try {
    for await (const { start, length, offset } of dataOf(source)) {
      const base = unpacked === undefined ? offset : start;
      if (base === undefined)
        throw unfit(source, 'changed while it was read. Start again when nothing is writing to it.');
      for (let done = Math.max(0, first - start); done < length;) {
        source.signal?.throwIfAborted();
        const { bytesRead } = await handle.read(buffer, 0, Math.min(chunkBytes, length - done), base + done);
        if (bytesRead === 0)
          throw unfit(source, 'was truncated while it was read. Start again when nothing is writing to it.');
        yield { offset: start + done, data: buffer.subarray(0, bytesRead) };
        done += bytesRead;
      }
    }
  } finally {
    await handle.close();
  }
}

function isBlank(data: Buffer): boolean {
  return data.equals(zeros.subarray(0, data.length));
}

/** `unpacked` is a raw copy to read in the place of a compressed disk. */
export async function* blocksOf(source: DiskFile, size: number, from = 0, unpacked?: string): AsyncGenerator<Block> {
  let block: Block | undefined;
  for await (const { offset, data } of chunksOf(source, Math.ceil(from / size) * size, unpacked)) {
    if (isBlank(data)) continue;
    for (let at = offset - (offset % size); at < offset + data.length; at += size) {
      const piece = data.subarray(Math.max(0, at - offset), at + size - offset);
      if (isBlank(piece)) continue;
      if (block && block.offset !== at) yield block;
      if (block?.offset !== at) block = { offset: at, data: Buffer.alloc(size) };
      piece.copy(block.data, Math.max(0, offset - at));
    }
  }
  await requireUnchanged(source);
  if (block) yield block;
}
