import type { Boot } from '../../../model/image.ts';
import { sector } from './header.ts';

export interface PartitionTable {
  /** `uefi` only if a BIOS could not start it, since every cloud has a BIOS. Null if neither could. */
  firmware: Boot['firmware'] | null;
  /** The least size of a disk that holds all that the table names. */
  end: number;
}

/** Enough for an MBR, and for a GPT in its usual place. */
export const tableBytes = 65_536;

// As they lie on the disk, with the first three fields little-endian.
const gptTypes = { efi: '28732ac11ff8d211ba4b00a0c93ec93b', biosBoot: '4861682149646f6e744e656564454649' };
const mbrEfiType = 0xef;
const bootCodeBytes = 440;

/** From a disk's first `tableBytes`. Null if it has none. */
export function readPartitions(head: Buffer): PartitionTable | null {
  if (head.readUInt16BE(510) !== 0x55aa) return null;
  const hasCode = head.subarray(0, bootCodeBytes).some(Boolean);
  if (head.toString('latin1', sector, sector + 8) === 'EFI PART') return readGpt(head, hasCode);
  const slots = [446, 462, 478, 494].map((at) => head.subarray(at, at + 16));
  // A file system's own boot sector has the same signature, and other things where the slots would be.
  if (slots.some((slot) => slot.readUInt8(0) & 0x7f)) return null;
  const used = slots.filter((slot) => slot[4] !== 0);
  const withoutCode = used.some((slot) => slot[4] === mbrEfiType) ? 'uefi' : null;
  const end = Math.max(0, ...used.map((slot) => slot.readUInt32LE(8) + slot.readUInt32LE(12))) * sector;
  return { firmware: hasCode ? 'bios' : withoutCode, end };
}

function readGpt(head: Buffer, hasCode: boolean): PartitionTable {
  const start = Number(head.readBigUInt64LE(sector + 72)) * sector;
  const size = Math.max(128, head.readUInt32LE(sector + 84));
  const count = Math.min(head.readUInt32LE(sector + 80), Math.floor((head.length - start) / size));
  const used = Array.from({ length: count }, (_, index) => head.subarray(start + index * size)).filter((entry) =>
    entry.subarray(0, 16).some(Boolean),
  );
  const has = (type: string): boolean => used.some((entry) => entry.toString('hex', 0, 16) === type);
  const end = Math.max(0, ...used.map((entry) => Number(entry.readBigUInt64LE(40)) + 1)) * sector;
  // parted leaves a few bytes of code that start nothing, so beside an EFI partition code alone does not tell.
  if (has(gptTypes.efi)) return { firmware: hasCode && has(gptTypes.biosBoot) ? 'bios' : 'uefi', end };
  return { firmware: hasCode ? 'bios' : null, end };
}
