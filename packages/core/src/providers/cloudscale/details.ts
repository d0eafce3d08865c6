import * as z from 'zod';
import { readDetails } from '../../cloud/details.ts';
import type { Cluster } from '../../model/cluster.ts';

const detailsSchema = z.object({
  zone: z.string(),
  /** The UUIDs of the networks that are joined, in order. */
  networks: z.array(z.string()),
  /** By pool, the UUIDs of the server groups that it joins. */
  groups: z.record(z.string(), z.array(z.string())),
});

/** What `resolve` settled, kept in the cluster's record so that every later process makes the same calls. */
export type Details = z.infer<typeof detailsSchema>;

export function detailsOf(cluster: Cluster): Details {
  return readDetails(cluster, detailsSchema, 'cloudscale.ch');
}
