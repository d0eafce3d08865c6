import type { FileHandle } from 'node:fs/promises';
import { readAt } from '../local-file.ts';

// QEMU opens no disk that goes past these.
const mostL1Bytes = 2 ** 25;
const clusterBitsRange = { least: 9, most: 21 };

/**
 * Whether a QCOW2 file is long enough for its tables and its compressed clusters. QEMU reads zeros past a file's end,
 * so without them it may find a sound disk that holds something else.
 */
export async function isWhole(handle: FileHandle, bytes: number, head: Buffer, entryBytes: number): Promise<boolean> {
  const [bits, start, length] = [head.readUInt32BE(20), Number(head.readBigUInt64BE(40)), 8 * head.readUInt32BE(36)];
  if (bits < clusterBitsRange.least || bits > clusterBitsRange.most || bytes < start + length) return false;
  const l1 = await readAt(handle, start, Math.min(length, mostL1Bytes));
  for (let at = 0; at < l1.length; at += 8) {
    const place = Number(l1.readBigUInt64BE(at) & 0xff_ffff_ffff_fe00n);
    if (place === 0) continue;
    if (place + 2 ** bits > bytes) return false;
    if (lastCompressedSector(await readAt(handle, place, 2 ** bits), bits, entryBytes) * 512 >= bytes) return false;
  }
  return true;
}

/** A compressed cluster's entry has bit 62 set, then the count of its sectors after the first, then its offset. */
function lastCompressedSector(l2: Buffer, clusterBits: number, entryBytes: number): number {
  const offsetBits = 70 - clusterBits;
  let last = 0;
  for (let at = 0; at < l2.length; at += entryBytes) {
    if (!(l2.readUInt8(at) & 0x40)) continue;
    const entry = BigInt.asUintN(62, l2.readBigUInt64BE(at));
    last = Math.max(last, Number((BigInt.asUintN(offsetBits, entry) >> 9n) + (entry >> BigInt(offsetBits))));
  }
  return last;
}
