import type * as z from 'zod';
import { MusterError } from '../base/errors.ts';
import type { Cluster } from '../model/cluster.ts';

/** What a provider's `resolve` left in a cluster's record. `cloud` is a name such as AWS. */
export function readDetails<T>(cluster: Cluster, schema: z.ZodType<T>, cloud: string): T {
  const details = schema.safeParse(cluster.resolution.details);
  if (details.success) return details.data;
  throw new MusterError(
    'store',
    `The record of ${cluster.name} lacks the network and pool details that ${cloud} needs. Destroy it, and start it again.`,
  );
}
