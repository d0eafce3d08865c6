import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { requireQemuImg } from '../../../base/qemu.ts';
import { linesOf, outputOf, ProgramFailure } from '../../../base/tethered.ts';
import { type LocalFile, unfit } from '../local-file.ts';
import { copyAgain, type Header, sector } from './header.ts';

export interface DiskFile extends LocalFile, Header {
  signal: AbortSignal | undefined;
}

/** A stretch of the guest's disk that may hold data, and where it lies in the file. A compressed one has no `offset`. */
export interface Extent {
  start: number;
  length: number;
  offset?: number | undefined;
}

const mapped = z.object({
  start: z.number(),
  length: z.number(),
  data: z.boolean(),
  zero: z.boolean(),
  offset: z.number().optional(),
});

/** Leaves QEMU nothing to guess: not the format, not a protocol from the name, not a VHD's size. */
function nameOf({ driver, format, path, bytes }: DiskFile): string {
  const options = {
    raw: format === 'vhd' ? { size: Math.ceil(bytes / sector) * sector } : {},
    qcow2: { backing: null },
    vpc: { force_size_calc: 'current_size' },
  }[driver];
  return `json:${JSON.stringify({ driver, ...options, file: { driver: 'file', filename: path } })}`;
}

async function* run(source: DiskFile, args: string[]): AsyncGenerator<string> {
  const program = requireQemuImg(`Reading ${source.shown}`);
  try {
    yield* linesOf(outputOf(program, args, { signal: source.signal }));
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    // `check` ends with 2 for damage, and with 3 for clusters that are only wasted.
    if (args[0] === 'check' && error.code === 3) return;
    if (args[0] === 'check' && error.code === 2) throw unfit(source, `is damaged or truncated. ${copyAgain}`);
    if (error.message.startsWith('Is another process using'))
      throw unfit(source, 'is in use. Stop the machine that has it.');
    const said = error.message.replace(/^qemu-img: (Could not open '.*': )?/, '');
    if (/No space left|quota exceeded|too large/.test(said) && args[0] === 'convert') {
      throw unfit(source, `could not be converted in the scratch folder (${said}). Make room there.`);
    }
    throw unfit(source, `is damaged or truncated, or qemu-img cannot read it (${said}). ${copyAgain}`);
  }
}

async function complete(source: DiskFile, args: string[]): Promise<void> {
  await text(run(source, args));
}

/** qemu-img prints its JSON with one extent to a line, so that the whole is never held. */
export async function* extentsOf(source: DiskFile): AsyncGenerator<Extent> {
  for await (const line of run(source, ['map', '--output=json', '-f', source.driver, nameOf(source)])) {
    const [json] = /\{.*\}/.exec(line) ?? [];
    if (json === undefined) continue;
    const { data, zero, start, length, offset } = mapped.parse(JSON.parse(json));
    if (data && !zero && start < source.bytes) yield { start, length: Math.min(length, source.bytes - start), offset };
  }
}

export function checkQcow2(source: DiskFile): Promise<void> {
  return complete(source, ['check', '-q', '-f', 'qcow2', nameOf(source)]);
}

/** `out` is absolute. */
export function convert(source: DiskFile, format: 'raw' | 'qcow2', out: string): Promise<void> {
  return complete(source, ['convert', '-f', source.driver, '-O', format, nameOf(source), out]);
}

export function copyStart(source: DiskFile, bytes: number, out: string): Promise<void> {
  const operands = [`bs=${bytes}`, 'count=1', `if=${nameOf(source)}`, `of=${out}`];
  return complete(source, ['dd', '-f', source.driver, '-O', 'raw', ...operands]);
}

export async function createQcow2(out: string, bytes: number, signal: AbortSignal): Promise<void> {
  const args = ['create', '-q', '-f', 'qcow2', out, String(bytes)];
  await text(outputOf(requireQemuImg('Making a disk'), args, { signal }));
}
