import type { Block, Disk } from '../../../cloud/disk.ts';
import type { PageWriter } from './page-blob.ts';
import { mebibyte } from './vhd.ts';

/** It divides a MiB, so the last block never reaches past the rounded size. */
export const blockBytes = mebibyte / 16;
const mostPageBytes = 4 * mebibyte;
const mostInFlight = 4;

/** Joins neighbouring blocks into the largest writes that Azure takes. */
async function* pagesOf(disk: Disk, from: number): AsyncIterable<Block> {
  let run: Buffer[] = [];
  let start = 0;
  for await (const { offset, data } of disk.blocks(blockBytes, from)) {
    const length = run.length * blockBytes;
    if (length > 0 && (offset !== start + length || length === mostPageBytes)) {
      yield { offset: start, data: Buffer.concat(run) };
      run = [];
    }
    if (run.length === 0) start = offset;
    run.push(data);
  }
  if (run.length > 0) yield { offset: start, data: Buffer.concat(run) };
}

/** Yields each offset below which Azure has everything. No write outlasts it. */
export async function* sendPages(
  disk: Disk,
  from: number,
  write: PageWriter,
  signal: AbortSignal,
): AsyncIterable<number> {
  const ending = new AbortController();
  const either = AbortSignal.any([signal, ending.signal]);
  const inFlight: Promise<number>[] = [];
  try {
    for await (const page of pagesOf(disk, from)) {
      const sent = write(page, either).then(() => page.offset + page.data.length);
      // Its failure is thrown when it is awaited below.
      sent.catch(() => undefined);
      inFlight.push(sent);
      for (const oldest of inFlight.splice(0, inFlight.length - mostInFlight + 1)) yield await oldest;
    }
    for (const sent of inFlight) yield await sent;
  } finally {
    ending.abort();
    await Promise.allSettled(inFlight);
  }
}
