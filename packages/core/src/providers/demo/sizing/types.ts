import { needsOf } from '../../../cloud/generic-sizes.ts';
import { plainOffer, type SizeOffer } from '../../../cloud/sizing.ts';
import type { Shape } from '../../../model/policy.ts';
import { genericSizes } from '../../../model/template.ts';

function offer(type: string, cpus: number, memoryGb: number, more: Partial<SizeOffer> = {}): SizeOffer {
  const usual = { architecture: 'x86_64', localNvmeGb: 0, spot: true } as const;
  return { ...plainOffer(type, { cpus, memoryMb: memoryGb * 1024 }), ...usual, ...more };
}

function nvidia(count: number, model: string, memoryGb: number): Pick<SizeOffer, 'gpus'> {
  return { gpus: { count, vendor: 'nvidia', model, memoryMb: memoryGb * 1024 } };
}

/** The demo cloud starts a type of any name, and knows the shape of these. Each is priced by its ending. */
export const demoTypes: readonly SizeOffer[] = [
  ...genericSizes.flatMap((size) => {
    const needs = needsOf(size);
    return needs ? offer(`sim.${size}`, needs.cpus, needs.memoryMb / 1024) : [];
  }),
  offer('sim.2xlarge', 16, 32),
  offer('sim.4xlarge', 32, 64),
  offer('sim.8xlarge', 64, 128),
  offer('sim-arm.xlarge', 8, 16, { architecture: 'arm64' }),
  offer('sim-mem.4xlarge', 16, 128),
  offer('sim-disk.5xlarge', 16, 64, { localNvmeGb: 950 }),
  offer('sim-hpc.16xlarge', 96, 384, { fabric: true }),
  offer('sim-t4.3xlarge', 4, 16, { ...nvidia(1, 'T4', 16), localNvmeGb: 125 }),
  offer('sim-l4.4xlarge', 8, 32, { ...nvidia(1, 'L4', 24), localNvmeGb: 450 }),
  offer('sim-a100.24xlarge', 24, 220, { ...nvidia(1, 'A100', 80), localNvmeGb: 950 }),
  offer('sim-a100.192xlarge', 96, 1152, { ...nvidia(8, 'A100', 80), localNvmeGb: 8000, fabric: true }),
];

export function shapeOf(type: string): Shape | undefined {
  const known = demoTypes.find((other) => other.type === type);
  return known && { cpus: known.cpus, memoryMb: known.memoryMb, gpus: known.gpus?.count ?? 0 };
}
