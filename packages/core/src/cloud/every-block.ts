import type { Disk } from './disk.ts';

/** The same disk, whose `blocks` leave none out. */
export function withEveryBlock(disk: Disk): Disk {
  return {
    ...disk,
    async *blocks(blockBytes, from = 0) {
      let offset = Math.ceil(from / blockBytes) * blockBytes;
      for await (const block of disk.blocks(blockBytes, from)) {
        for (; offset < block.offset; offset += blockBytes) yield { offset, data: Buffer.alloc(blockBytes) };
        yield block;
        offset += blockBytes;
      }
      for (; offset < disk.bytes; offset += blockBytes) yield { offset, data: Buffer.alloc(blockBytes) };
    },
  };
}
