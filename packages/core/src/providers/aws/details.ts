import * as z from 'zod';
import { readDetails } from '../../cloud/details.ts';
import type { Cluster } from '../../model/cluster.ts';

const subnetSchema = z.object({
  /** Its name in the stack, and that of the output that holds its id. */
  name: z.string(),
  cidr: z.string(),
  zone: z.string(),
  side: z.enum(['public', 'private']),
});
export type PlannedSubnet = z.infer<typeof subnetSchema>;

const diskSchema = z.object({ device: z.string(), sizeGb: z.int(), type: z.string(), iops: z.int().optional() });
export type BlockDevice = z.infer<typeof diskSchema>;

const placeSchema = z.object({
  pool: z.string(),
  /** A subnet's name in the stack or, in a network that was joined, its id. */
  subnet: z.string(),
  securityGroups: z.array(z.string()),
});
export type PoolPlacement = z.infer<typeof placeSchema>;

/** What a pool's `reservation` stood for. */
const reservedSchema = z.object({
  zones: z.array(z.string()),
  types: z.array(z.string()),
  /** Absent for an ordinary On-Demand Capacity Reservation. */
  marketType: z.enum(['capacity-block', 'interruptible-capacity-reservation']).optional(),
  placementGroup: z.string().optional(),
});
export type Reserved = z.infer<typeof reservedSchema>;

const poolSchema = placeSchema.extend({
  disks: z.array(diskSchema),
  /** That of `subnet`, for a network that was joined. Older records do not say. */
  zone: z.string().optional(),
  /** Its subnets in the other zones that have been opened for it. */
  elsewhere: z.array(z.object({ zone: z.string(), subnet: z.string() })).optional(),
  reserved: reservedSchema.optional(),
  /** In a pool with another market: its types that are never sold as spot. */
  noSpot: z.array(z.string()).optional(),
});
export type PoolDetails = z.infer<typeof poolSchema>;

const detailsSchema = z.object({
  network: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('own'), cidr: z.string(), subnets: z.array(subnetSchema) }),
    z.object({ kind: z.literal('existing'), vpc: z.string() }),
  ]),
  pools: z.array(poolSchema),
  /** A pool has had `fabric`. It stays when that pool has gone, as its security group and placement groups do. */
  fabric: z.literal(true).optional(),
});

/** What `resolve` settled, kept in the cluster's record so that every later process makes the same calls. */
export type Details = z.infer<typeof detailsSchema>;

export function detailsOf(cluster: Cluster): Details {
  return readDetails(cluster, detailsSchema, 'AWS');
}

/** The zone of a pool's own subnet. An older record of a network that was joined does not tell. */
export function homeOf({ network, pools }: Details, pool: string): string | undefined {
  const place = pools.find((other) => other.pool === pool);
  return network.kind === 'own' ? network.subnets.find(({ name }) => name === place?.subnet)?.zone : place?.zone;
}

/** Undefined for a record that was rebuilt from machines alone. */
export function mayHaveFabric({ resolution }: Cluster): boolean | undefined {
  const details = detailsSchema.safeParse(resolution.details).data;
  return details && details.fabric === true;
}

/** It stays when the pools that needed it have gone, and so do their subnets. */
export function hasNatGateway({ resolution }: Cluster): boolean {
  const network = detailsSchema.safeParse(resolution.details).data?.network;
  return network?.kind === 'own' && network.subnets.some(({ side }) => side === 'private');
}
