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

const detailsSchema = z.object({
  network: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('own'), cidr: z.string(), subnets: z.array(subnetSchema) }),
    z.object({ kind: z.literal('existing'), vpc: z.string() }),
  ]),
  pools: z.array(placeSchema.extend({ disks: z.array(diskSchema) })),
});

/** What `resolve` settled, kept in the cluster's record so that every later process makes the same calls. */
export type Details = z.infer<typeof detailsSchema>;

export function detailsOf(cluster: Cluster): Details {
  return readDetails(cluster, detailsSchema, 'AWS');
}

/** It stays when the pools that needed it have gone, and so do their subnets. */
export function hasNatGateway({ resolution }: Cluster): boolean {
  const network = detailsSchema.safeParse(resolution.details).data?.network;
  return network?.kind === 'own' && network.subnets.some(({ side }) => side === 'private');
}
