import { type Capacity, needsOf } from '../../cloud/generic-sizes.ts';
import { genericSizes } from '../../model/template.ts';

/** As a size or an image: whatever the pool's VM template has. */
export const fromTemplate = 'template';

/** Reads a generic size, or virtual CPUs and megabytes written like `4x8192`. */
export function capacityOf(size: string): Capacity | undefined {
  const match = /^([1-9]\d{0,3})x([1-9]\d{1,7})$/.exec(size);
  return match ? { cpus: Number(match[1]), memoryMb: Number(match[2]) } : needsOf(size);
}

export function faultOfSize(size: string): string {
  return `${size} is not a size. Write ${genericSizes.join(', ')}, or virtual CPUs and megabytes, such as 4x8192.`;
}

export function typeOf({ cpus, memoryMb }: Capacity): string {
  return `${cpus}x${memoryMb}`;
}
