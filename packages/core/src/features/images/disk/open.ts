import { mkdtemp, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { requireQemuImg } from '../../../base/qemu.ts';
import type { Disk } from '../../../cloud/disk.ts';
import type { Boot } from '../../../model/image.ts';
import { requireRoom } from '../local-file.ts';
import { blocksOf, requireUnchanged } from './blocks.ts';
import { convert } from './qemu-img.ts';
import { survey } from './survey.ts';

export interface DiskFacts extends Pick<Disk, 'format' | 'bytes'> {
  /** Changes if the file does. */
  fingerprint: string;
  /** What its partition table suggests. Null if it has none, or nothing there to start from. */
  firmware: Boot['firmware'] | null;
}

/** Throws a `usage` error for all that `openDisk` would refuse. */
export async function inspectDisk(path: string, signal?: AbortSignal): Promise<DiskFacts> {
  const { format, bytes, fingerprint, table } = await survey(path, signal);
  return { format, bytes, fingerprint, firmware: table?.firmware ?? null };
}

export interface Opening {
  /** A folder for what must be converted, which is made if need be. If Muster is killed, files may be left in it. */
  scratch: string;
  signal?: AbortSignal | undefined;
}

/** A disk is read where it lies. Only a compressed one is converted, and one that is asked for as QCOW2. */
export async function openDisk(path: string, { scratch, signal }: Opening): Promise<Disk & DiskFacts> {
  const closing = new AbortController();
  const source = await survey(path, AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]));
  const folders: string[] = [];
  const copies: { raw?: Promise<string>; qcow2?: Promise<string> } = {};

  async function copyAs(format: 'raw' | 'qcow2'): Promise<string> {
    const purpose = `Converting ${source.shown}`;
    requireQemuImg(purpose);
    await requireRoom(scratch, source.dataBytes, purpose);
    const folder = await mkdtemp(resolve(scratch, 'disk-'));
    folders.push(folder);
    const copy = join(folder, `disk.${format}`);
    await convert(source, format, copy);
    return copy;
  }

  return {
    format: source.format,
    bytes: source.bytes,
    fingerprint: source.fingerprint,
    firmware: source.table?.firmware ?? null,
    async *blocks(blockBytes, from) {
      const unpacked = source.isCompressed ? await (copies.raw ??= copyAs('raw')) : undefined;
      yield* blocksOf(source, blockBytes, from, unpacked);
    },
    async asQcow2() {
      // A snapshot holds what the guest has since deleted, which is not for the cloud.
      const isFit = source.format === 'qcow2' && !source.hasSnapshots;
      const file = isFit ? source.path : await (copies.qcow2 ??= copyAs('qcow2'));
      await requireUnchanged(source);
      return { path: file, bytes: (await stat(file)).size };
    },
    async close() {
      closing.abort(new Error(`${source.shown} was closed.`));
      await Promise.allSettled(Object.values(copies));
      await Promise.all(folders.map((folder) => rm(folder, { recursive: true, force: true })));
    },
  };
}
