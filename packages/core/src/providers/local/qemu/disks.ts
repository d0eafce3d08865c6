import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { requireQemuImg } from '../../../base/qemu.ts';
import { outputOf, ProgramFailure } from '../../../base/tethered.ts';
import { purpose } from './program.ts';

// Every path here is absolute, but for an overlay's base.

export const gigabyte = 2 ** 30;

async function qemuImg([verb = '', ...args]: string[], signal?: AbortSignal): Promise<string> {
  try {
    return await text(outputOf(requireQemuImg(purpose), [verb, '-f', 'qcow2', ...args], { signal }));
  } catch (error) {
    throw error instanceof ProgramFailure ? new MusterError('invalid', `${error.message}.`) : error;
  }
}

/** As a guest sees it. */
export async function bytesOf(disk: string): Promise<number> {
  const info = await qemuImg(['info', '--force-share', '--output=json', disk]);
  return z.object({ 'virtual-size': z.number() }).parse(JSON.parse(info))['virtual-size'];
}

export async function createDisk(disk: string, sizeGb: number): Promise<void> {
  await qemuImg(['create', '-q', disk, `${sizeGb}G`]);
}

/** `base` is a name in the overlay's own folder. */
export async function createOverlay(disk: string, base: string, bytes: number): Promise<void> {
  await qemuImg(['create', '-q', '-F', 'qcow2', '-b', base, disk, String(bytes)]);
}

/** The copy needs no base. By default qemu-img would not sync it. */
export async function copyDisk(source: string, out: string, signal: AbortSignal): Promise<void> {
  await qemuImg(['convert', '-O', 'qcow2', '-t', 'writeback', source, out], signal);
}

/** qemu-img refuses to shrink one. */
export async function growDisk(disk: string, sizeGb: number): Promise<void> {
  await qemuImg(['resize', '-q', disk, `${sizeGb}G`]);
}
