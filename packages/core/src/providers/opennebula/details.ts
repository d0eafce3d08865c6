import * as z from 'zod';
import { readDetails } from '../../cloud/details.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Vector } from './xml.ts';

/** A VM template's context may hold passwords, so it is read again at each launch. */
const sourceSchema = z.object({
  pool: z.string(),
  template: z.string().nullable(),
  image: z.string().nullable(),
  /** In the networks that it joins. Absent, there is a plain one in each. */
  interfaces: z.array(z.record(z.string(), z.string())).optional(),
  securityGroups: z.array(z.string()).default([]),
});
export type PoolSource = z.infer<typeof sourceSchema>;

const detailsSchema = z.object({
  pools: z.array(sourceSchema),
  /** What the cluster's own network is made from. */
  networkTemplate: z.string().nullable(),
  /** The networks that it joins instead: those that it names, in order, and then those of its VM templates. */
  joined: z.array(z.string()),
  publicNetwork: z.string().nullable(),
});
export type Details = z.infer<typeof detailsSchema>;

export function detailsOf(cluster: Cluster): Details {
  return readDetails(cluster, detailsSchema, 'OpenNebula');
}

/** A pool's interfaces. Empty in a cluster's own network. */
export function joinedBy(cluster: Cluster, pool: string): Vector[] {
  const { pools, joined } = detailsOf(cluster);
  return pools.find((source) => source.pool === pool)?.interfaces ?? joined.map((id) => ({ NETWORK_ID: id }));
}
