import * as z from 'zod';
import { readDetails } from '../../cloud/details.ts';
import type { Cluster, Resolution } from '../../model/cluster.ts';
import { marketSchema } from '../../model/placement.ts';

const offerSchema = z.object({
  name: z.string(),
  types: z.array(z.string()),
  markets: z.array(marketSchema).optional(),
});

const placementSchema = z.object({
  /** Those that a pool without `zone` can use. Absent if its VMs are regional. */
  zones: z.array(offerSchema).optional(),
  /** The one of them that a batch with no zone goes to. */
  home: z.string().optional(),
  /** It has `fabric`, and all its sizes have accelerated networking. */
  accelerated: z.boolean().optional(),
});
export type Placement = z.infer<typeof placementSchema>;

const bootSchema = z.object({
  pool: z.string(),
  isWindows: z.boolean(),
  /** Some gallery images boot only with it. */
  trustedLaunch: z.boolean(),
  plan: z.object({ publisher: z.string(), product: z.string(), name: z.string() }).nullable(),
  ...placementSchema.shape,
});
export type BootSettings = z.infer<typeof bootSchema>;

const sizeSchema = z.object({ name: z.string(), family: z.string(), cpus: z.number() });
/** What a VM of one size takes from the quotas. */
export type QuotaSize = z.infer<typeof sizeSchema>;

const detailsSchema = z.object({
  pools: z.array(bootSchema),
  /** Spares each later plan the listing of sizes, which runs to megabytes. */
  sizes: z.array(sizeSchema).optional(),
  /** A pool has or had `fabric`, so its set and its group may have to be deleted. */
  hadFabric: z.literal(true).optional(),
});

/** What `resolve` settled, kept in the cluster's record so that every later process makes the same calls. */
export type Details = z.infer<typeof detailsSchema>;

export function detailsOf(cluster: Cluster): Details {
  return readDetails(cluster, detailsSchema, 'Azure');
}

export function windowsPools({ details }: Resolution): string[] {
  return detailsSchema.safeParse(details).data?.pools.flatMap(({ pool, isWindows }) => (isWindows ? pool : [])) ?? [];
}

/** It never throws, so that a launch can report a record that lacks its details as an outcome. */
export function placementOf({ resolution }: Cluster, pool: string): Placement {
  return detailsSchema.safeParse(resolution.details).data?.pools.find((it) => it.pool === pool) ?? {};
}
