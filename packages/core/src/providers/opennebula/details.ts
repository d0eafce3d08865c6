import * as z from 'zod';
import type { Cluster } from '../../model/cluster.ts';
import { readDetails } from '../details.ts';

/** Only ids: a VM template's context may hold passwords, so it is read again at each launch. */
const sourceSchema = z.object({ pool: z.string(), template: z.string().nullable(), image: z.string().nullable() });
export type Source = z.infer<typeof sourceSchema>;

const detailsSchema = z.object({
  pools: z.array(sourceSchema),
  /** What the cluster's own network is made from. */
  networkTemplate: z.string().nullable(),
  /** The networks that it joins instead, in order. */
  joined: z.array(z.string()),
  publicNetwork: z.string().nullable(),
});
export type Details = z.infer<typeof detailsSchema>;

export function detailsOf(cluster: Cluster): Details {
  return readDetails(cluster, detailsSchema, 'OpenNebula');
}
