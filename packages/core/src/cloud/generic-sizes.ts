import { type GenericSize, genericSizes } from '../model/template.ts';

export interface Capacity {
  cpus: number;
  memoryMb: number;
}

/** The least that each generic size must have, on a cloud whose types Muster cannot know beforehand. */
const genericNeeds: Record<GenericSize, Capacity> = {
  small: { cpus: 1, memoryMb: 2048 },
  medium: { cpus: 2, memoryMb: 4096 },
  large: { cpus: 4, memoryMb: 8192 },
  xlarge: { cpus: 8, memoryMb: 16_384 },
};

/** Undefined if it is one of the cloud's own types. */
export function needsOf(size: string): Capacity | undefined {
  const generic = genericSizes.find((name) => name === size);
  return generic && genericNeeds[generic];
}

/** Fewest CPUs, then least memory. Of equals the first is taken, so list them in order of preference. */
export function smallestThatFits<T extends Capacity>(needs: Capacity, types: readonly T[]): T | undefined {
  return types
    .filter(({ cpus, memoryMb }) => cpus >= needs.cpus && memoryMb >= needs.memoryMb)
    .toSorted((a, b) => a.cpus - b.cpus || a.memoryMb - b.memoryMb)[0];
}

export function describeCapacity({ cpus, memoryMb }: Capacity): string {
  return `${cpus} ${cpus === 1 ? 'CPU' : 'CPUs'} and ${memoryMb / 1024} GB`;
}
