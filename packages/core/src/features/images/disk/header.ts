import type { FileHandle } from 'node:fs/promises';
import type { Disk } from '../../../cloud/disk.ts';
import { type LocalFile, readAt, unfit } from '../local-file.ts';
import { isWhole } from './qcow2-tables.ts';

export interface Header {
  format: Disk['format'];
  bytes: number;
  /** The QEMU driver that reads it. With `raw`, the guest's bytes are the file's first. */
  driver: 'raw' | 'qcow2' | 'vpc';
  hasSnapshots: boolean;
}

export const sector = 512;
export const copyAgain = 'Download or copy it again.';

const convert = (driver: string): string =>
  `Convert it with \`qemu-img convert -f ${driver} -O qcow2 FILE disk.qcow2\`.`;
const flatten = 'If you trust it, make one file of it with `qemu-img convert -O qcow2 FILE disk.qcow2`.';

const others: [offset: number, magic: string, what: string, remedy: string][] = [
  [0, 'KDMV', 'a VMDK disk', convert('vmdk')],
  [0, 'COWD', 'a VMDK disk', convert('vmdk')],
  [0, '# Disk DescriptorFile', 'a VMDK disk', convert('vmdk')],
  [0, 'vhdxfile', 'a VHDX disk', convert('vhdx')],
  [64, '\x7f\x10\xda\xbe', 'a VDI disk', convert('vdi')],
  [0, 'QED\0', 'a QED disk', convert('qed')],
  [0, 'QFI\xfb\0\0\0\x01', 'a disk in the first QCOW format', convert('qcow')],
  [0, 'WithouFreSpacExt', 'a Parallels disk', convert('parallels')],
  [0, 'LUKS\xba\xbe', 'encrypted', 'Decrypt it with `qemu-img convert` first.'],
  [0, '\x1f\x8b\x08', 'compressed with gzip', 'Unpack it with `gunzip`.'],
  [0, '\xfd7zXZ\0', 'compressed with xz', 'Unpack it with `unxz`.'],
  [0, '\x28\xb5\x2f\xfd', 'compressed with zstd', 'Unpack it with `unzstd`.'],
  [4, '1AY&SY', 'compressed with bzip2', 'Unpack it with `bunzip2`.'],
  [0, 'PK\x03\x04', 'a ZIP archive', 'Unpack it with `unzip`.'],
  [257, 'ustar', 'a tar or OVA archive', 'Unpack it with `tar -xf`.'],
  [32_769, 'CD001', 'an ISO', 'Install from it with `muster image build NAME --kickstart FILE --iso FILE`.'],
];

/** Tells the format by content. No other program has seen the file yet, so none can have followed a name in it. */
export async function readHeader(file: LocalFile, handle: FileHandle): Promise<Header> {
  const head = await readAt(handle, 0, 65_536);
  const has = (offset: number, magic: string): boolean =>
    head.toString('latin1', offset, offset + magic.length) === magic;
  if (has(0, 'QFI\xfb') && head.readUInt32BE(4) !== 1) return qcow2Header(file, head, handle);
  const footer = await readAt(handle, Math.max(0, file.bytes - sector), sector);
  if (isVhd(head) || isVhd(footer)) return vhdHeader(file, head, footer);
  const other = others.find(([offset, magic]) => has(offset, magic));
  if (other) throw unfit(file, `is ${other[2]}, and Muster takes a plain QCOW2, raw or VHD disk. ${other[3]}`);
  if (file.bytes < sector)
    throw unfit(file, `has only ${file.bytes} bytes, so it is truncated or is not a disk image. ${copyAgain}`);
  return { format: 'raw', bytes: file.bytes, driver: 'raw', hasSnapshots: false };
}

// The layout is that of docs/interop/qcow2 in QEMU's source.
async function qcow2Header(file: LocalFile, head: Buffer, handle: FileHandle): Promise<Header> {
  const incompatible = head.readUInt32BE(4) >= 3 ? head.readBigUInt64BE(72) : 0n;
  if (head.readBigUInt64BE(8) !== 0n) throw unfit(file, `names a backing file, which Muster will not read. ${flatten}`);
  if (incompatible & 4n) throw unfit(file, `names an external data file, which Muster will not read. ${flatten}`);
  if (head.readUInt32BE(32) !== 0) throw unfit(file, 'is encrypted. Decrypt it with `qemu-img convert` first.');
  if (incompatible & 2n) throw unfit(file, 'is marked as corrupt. Try `qemu-img check -r all` on a copy.');
  const entryBytes = incompatible & 16n ? 16 : 8;
  if (!(await isWhole(handle, file.bytes, head, entryBytes))) throw unfit(file, `is truncated. ${copyAgain}`);
  const bytes = Number(head.readBigUInt64BE(24));
  return { format: 'qcow2', bytes, driver: 'qcow2', hasSnapshots: head.readUInt32BE(60) > 0 };
}

function isVhd(block: Buffer): boolean {
  return block.toString('latin1', 0, 8) === 'conectix';
}

const vhdTypes = { fixed: 2, dynamic: 3, differencing: 4 };

/** Every VHD ends in a footer. All but a fixed one also begin with a copy of it, which is the one that QEMU reads. */
function vhdHeader(file: LocalFile, head: Buffer, footer: Buffer): Header {
  const first = isVhd(head) ? head : footer;
  const type = first.readUInt32BE(60);
  if (type === vhdTypes.differencing) {
    throw unfit(file, 'is a differencing VHD, whose parent Muster will not read. Merge it into its parent first.');
  }
  if (!isVhd(footer)) throw unfit(file, `is truncated: a VHD ends in a footer, and this has none. ${copyAgain}`);
  const sum = first.subarray(0, sector).reduce((total, byte, at) => (at >= 64 && at < 68 ? total : total + byte), 0);
  const isSound = ~sum >>> 0 === first.readUInt32BE(64) && type === (isVhd(head) ? vhdTypes.dynamic : vhdTypes.fixed);
  if (!isSound) throw unfit(file, `is damaged or truncated: its VHD footer is inconsistent. ${copyAgain}`);
  // Hyper-V and Azure go by this size. That of the cylinders, heads and sectors may be less, and would cut the end off.
  const bytes = Number(first.readBigUInt64BE(48));
  const isFixed = type === vhdTypes.fixed;
  if (isFixed && bytes > file.bytes - sector) throw unfit(file, `is truncated. ${copyAgain}`);
  return { format: 'vhd', bytes, driver: isFixed ? 'raw' : 'vpc', hasSnapshots: false };
}
