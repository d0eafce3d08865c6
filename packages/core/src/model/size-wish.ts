import * as z from 'zod';

export const cpuArchitectures = ['x86_64', 'arm64'] as const;
export type CpuArchitecture = (typeof cpuArchitectures)[number];

/** The least that a machine must have, in place of a type's name. */
export const sizeWishSchema = z.object({
  cpus: z.int().optional(),
  memoryGb: z.number().optional(),
  /** A model as people type it, or `any`. */
  gpu: z.string().optional(),
  gpus: z.int().optional(),
  arch: z.enum(cpuArchitectures).optional(),
});
export type SizeWish = z.infer<typeof sizeWishSchema>;

export function wantsGpu({ gpu, gpus = 0 }: SizeWish): boolean {
  return gpu !== undefined || gpus > 0;
}

/** As the config has it. It stands in a pool's `sizes` until the wish is settled. */
export function formatWish({ cpus, memoryGb: memory, gpu, gpus, arch }: SizeWish): string {
  const given = Object.entries({ cpus, memory, gpu, gpus, arch }).filter(([, value]) => value !== undefined);
  return `{${given.map((entry) => entry.join(': ')).join(', ')}}`;
}

export function isWishText(size: string): boolean {
  return size.startsWith('{');
}

export function formatSize(size: string | SizeWish): string {
  return typeof size === 'string' ? size : formatWish(size);
}
