import type { Gpus } from '../../../model/gpu.ts';

// Azure's API counts a size's GPUs, and only its pages on each series say what they are.

interface GpuSeries {
  /** Of the size's name, without `Standard_`. */
  pattern: RegExp;
  model: string;
  memoryGb: number;
  /** A size with fewer vCPUs has that share of one GPU. */
  wholeFrom?: number;
  isOld?: true;
}

const gpuSeries: GpuSeries[] = [
  { pattern: /_T4_/i, model: 'T4', memoryGb: 16 },
  { pattern: /^NV\w+_A10_/i, model: 'A10', memoryGb: 24, wholeFrom: 36 },
  { pattern: /^ND96asr_(A100_)?v4$/i, model: 'A100', memoryGb: 40 },
  { pattern: /_A100_/i, model: 'A100', memoryGb: 80 },
  { pattern: /^NC\w+_H100_/i, model: 'H100 NVL', memoryGb: 94 },
  { pattern: /_H100_/i, model: 'H100', memoryGb: 80 },
  { pattern: /_H200_/i, model: 'H200', memoryGb: 141 },
  { pattern: /_MI300X_/i, model: 'MI300X', memoryGb: 192 },
  { pattern: /_V620_/i, model: 'V620', memoryGb: 32, wholeFrom: 32 },
  { pattern: /_V710_/i, model: 'V710', memoryGb: 24, wholeFrom: 24 },
  { pattern: /^ND40r?s_v2$/i, model: 'V100', memoryGb: 32 },
  { pattern: /^NV\d+ah?s_v4$/i, model: 'MI25', memoryGb: 16, wholeFrom: 32, isOld: true },
  { pattern: /^NC\d+r?s_v3$/i, model: 'V100', memoryGb: 16, isOld: true },
  { pattern: /^NV\d+s_v[23]$/i, model: 'M60', memoryGb: 8, isOld: true },
];

/** Undefined for a size that has none. Newer series have the model in their names, so an unknown one lacks only its memory. */
export function gpusOf(
  size: string,
  cpus: number,
  count: number,
): { gpus: Gpus; isPartial: boolean; isOld: boolean } | undefined {
  const name = size.replace(/^Standard_/i, '');
  const series = gpuSeries.find(({ pattern }) => pattern.test(name));
  // The NP series counts its FPGAs as GPUs.
  if (/^NP/i.test(name) || (!series && !(count > 0))) return undefined;
  const model = series?.model ?? /_([A-Z]+\d+[A-Z]*)(?:_BSE)?_v\d+$/.exec(name)?.[1] ?? null;
  const share = Math.min(1, cpus / (series?.wholeFrom ?? 1));
  return {
    gpus: {
      count: Math.ceil(count) || 1,
      vendor: model && (/^(MI\d|V[67]\d0)/.test(model) ? 'amd' : 'nvidia'),
      model,
      memoryMb: series ? Math.round(series.memoryGb * 1024 * share) : null,
    },
    isPartial: share < 1 || (count > 0 && count < 1),
    isOld: series?.isOld ?? false,
  };
}
