import { MusterError } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import { type Capacity, needsOf } from '../../cloud/generic-sizes.ts';

export const usualDiskGb = 10;

const mostCpus = 64;
const leastMemoryMb = 64;

/** Of a generic size, or of a type such as `2cpu-4gb` or `1cpu-768mb`. Undefined for any other word. */
function readSize(size: string): Capacity | undefined {
  const [, cpus, memory, unit] = /^([1-9]\d?)cpu-([1-9]\d{0,5})([mg])b$/i.exec(size) ?? [];
  const own = { cpus: Number(cpus), memoryMb: Number(memory) * (unit?.toLowerCase() === 'g' ? 1024 : 1) };
  return needsOf(size) ?? (own.cpus <= mostCpus && own.memoryMb >= leastMemoryMb ? own : undefined);
}

export function faultOfSize(size: string): string | undefined {
  if (readSize(size)) return undefined;
  return printable(
    `There is no size ${size} on this computer. Write small, medium, large or xlarge, ` +
      `or up to ${mostCpus} CPUs and at least ${leastMemoryMb} MB, as in 2cpu-4gb or 1cpu-768mb.`,
  );
}

export function capacityOf(size: string): Capacity {
  const capacity = readSize(size);
  if (!capacity) throw new MusterError('invalid', faultOfSize(size) ?? '');
  return capacity;
}

export function typeOf(size: string): string {
  const { cpus, memoryMb } = capacityOf(size);
  return `${cpus}cpu-${memoryMb % 1024 === 0 ? `${memoryMb / 1024}gb` : `${memoryMb}mb`}`;
}
