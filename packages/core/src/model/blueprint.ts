import * as z from 'zod';
import { type Cluster, clusterSchema } from './cluster.ts';

export const blueprintSchema = clusterSchema.pick({
  id: true,
  template: true,
  resolution: true,
  publicKey: true,
  createdAt: true,
  createdBy: true,
});

/** What a record needs that no listing tells. It is left in the cloud, so that the record can be rebuilt. */
export type Blueprint = z.infer<typeof blueprintSchema>;

/** Leaves out the cloud's settings, and the pools' `vars`, which may hold passwords that the cloud is never sent. */
export function blueprintOf({ id, template, resolution, publicKey, createdAt, createdBy }: Cluster): Blueprint {
  const pools = template.pools.map((pool) => ({ ...pool, vars: {} }));
  return { id, template: { ...template, pools }, resolution, publicKey, createdAt, createdBy };
}
