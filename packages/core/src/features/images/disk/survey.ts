import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { findFile, readAt, unfit } from '../local-file.ts';
import { blocksOf, dataOf } from './blocks.ts';
import { copyAgain, readHeader, sector } from './header.ts';
import { type PartitionTable, readPartitions, tableBytes } from './partitions.ts';
import { checkQcow2, copyStart, type DiskFile } from './qemu-img.ts';

export interface DiskSurvey extends DiskFile {
  /** The most that is not zeros. */
  dataBytes: number;
  isCompressed: boolean;
  table: PartitionTable | null;
}

/** Reads a disk's tables, and next to none of its data. Throws if Muster cannot take it. */
export async function survey(path: string, signal: AbortSignal | undefined): Promise<DiskSurvey> {
  const file = await findFile(path, 'a QCOW2, raw or VHD disk');
  const handle = await open(file.path);
  const source = { ...file, ...(await readHeader(file, handle).finally(() => handle.close())), signal };
  const empty = unfit(file, 'is empty: it holds nothing but zeros. Give a disk with a system on it.');
  if (source.bytes === 0) throw empty;
  if (source.driver === 'qcow2') await checkQcow2(source);

  let [dataBytes, isCompressed] = [0, false];
  for await (const { length, offset } of dataOf(source)) {
    dataBytes += length;
    if (offset === undefined) isCompressed = true;
    // QEMU would read zeros past the file's end, and say nothing.
    else if (offset + length > file.bytes) throw unfit(file, `is truncated. ${copyAgain}`);
  }
  const table = readPartitions(await startOf(source));
  if (table && table.end > source.bytes) {
    throw unfit(file, `is truncated: it has ${source.bytes} bytes, and its partitions need ${table.end}. ${copyAgain}`);
  }
  if (!table && !isCompressed && !(await holdsData(source))) throw empty;
  return { ...source, dataBytes, isCompressed, table };
}

async function holdsData(source: DiskFile): Promise<boolean> {
  for await (const block of blocksOf(source, sector)) return block.data.length > 0;
  return false;
}

async function startOf(source: DiskFile): Promise<Buffer> {
  if (source.driver === 'raw') return readStart(source.path);
  const folder = await mkdtemp(resolve(tmpdir(), 'muster-disk-'));
  try {
    await copyStart(source, tableBytes, join(folder, 'start'));
    return await readStart(join(folder, 'start'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function readStart(path: string): Promise<Buffer> {
  const handle = await open(path);
  return readAt(handle, 0, tableBytes).finally(() => handle.close());
}
