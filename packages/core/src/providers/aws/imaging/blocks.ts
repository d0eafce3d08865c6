import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Disk } from '../../../cloud/disk.ts';
import { withEveryBlock } from '../../../cloud/every-block.ts';
import { blockBytes, type EbsDirectApi } from './ebs-direct.ts';

// 8 MiB in all, which even a link of 2 Mbit/s sends within a call's minute.
const mostInFlight = 16;

/** How many of a disk's first blocks have been sent, and their linear checksum. */
export interface BlockProgress {
  count: number;
  checksum: string;
}

export const noBlocks: BlockProgress = { count: 0, checksum: createHash('sha256').digest('base64') };

interface Transfer {
  api: EbsDirectApi;
  snapshot: string;
  /** What the snapshot has already. */
  held: BlockProgress;
  signal: AbortSignal;
  /** Is told whenever the snapshot has every block up to a new offset. */
  reached: (progress: BlockProgress, offset: number) => void;
}

/**
 * Sends the blocks that the snapshot lacks, and gives the count and checksum of all. A hash's state cannot be saved, so those that
 * it has are read again for the checksum. Null, with nothing sent, if they turn out not to be this disk's.
 */
export async function sendBlocks(
  disk: Disk,
  { api, snapshot, held, signal, reached }: Transfer,
): Promise<BlockProgress | null> {
  const linear = createHash('sha256');
  const failure = new AbortController();
  const stopped = AbortSignal.any([signal, failure.signal]);
  // Each block in flight listens, and Node would print a warning at the eleventh.
  setMaxListeners(0, stopped);
  const inFlight: Promise<void>[] = [];
  let progress = noBlocks;
  try {
    // On an encrypted volume, as every node's is, a block that was never written reads as random data.
    for await (const block of withEveryBlock(disk).blocks(blockBytes)) {
      stopped.throwIfAborted();
      const digest = createHash('sha256').update(block.data).digest();
      const soFar = { count: progress.count + 1, checksum: linear.update(digest).copy().digest('base64') };
      progress = soFar;
      if (soFar.count === held.count && soFar.checksum !== held.checksum) return null;
      if (soFar.count <= held.count) continue;

      const end = Math.min(block.offset + blockBytes, disk.bytes);
      const sent = api.put(snapshot, block, digest.toString('base64'), stopped);
      // A block counts only once all before it have arrived too.
      const arrived = Promise.all([inFlight.at(-1), sent.catch((error: unknown) => failure.abort(error))])
        .then(() => (stopped.aborted ? undefined : reached(soFar, end)))
        .catch((error: unknown) => failure.abort(error));
      inFlight.push(arrived);
      if (inFlight.length === mostInFlight) await inFlight.shift();
    }
  } catch (error) {
    failure.abort(error);
  }
  await inFlight.at(-1);
  stopped.throwIfAborted();
  return progress.count < held.count ? null : progress;
}
