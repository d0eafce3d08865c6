import * as z from 'zod';
import { plainOffer, type SizeOffer, type Sizing } from '../../../cloud/sizing.ts';
import { listFlavors } from '../offerings.ts';
import type { ApiFlavor } from '../replies.ts';
import type { CloudscaleSession } from '../session.ts';

const gpuSchema = z.object({ name: z.string(), count: z.number(), vram_per_gpu_gb: z.number() }).partial().catch({});

/** The API tells nothing of a project's quotas. */
export function openSizing(session: CloudscaleSession): Sizing {
  return {
    async list({ target }) {
      const zone = target?.template.pools.find((pool) => pool.zone !== null)?.zone ?? session.settings.zone;
      const flavors = await session.attempt('list the flavors', listFlavors(session, zone));
      return { offers: flavors.map(toOffer), notes: [] };
    },
  };
}

function toOffer({ slug, vcpu_count: cpus, memory_gb, gpu, zones }: ApiFlavor): SizeOffer {
  const { name: model = null, count = 1, vram_per_gpu_gb: memoryGb } = gpuSchema.parse(gpu);
  return {
    ...plainOffer(slug, { cpus, memoryMb: memory_gb * 1024 }),
    gpus: gpu ? { count, vendor: 'nvidia', model, memoryMb: memoryGb ? memoryGb * 1024 : null } : null,
    architecture: 'x86_64',
    zones: zones.map((zone) => zone.slug),
  };
}
