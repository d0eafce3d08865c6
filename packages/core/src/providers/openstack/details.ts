import * as z from 'zod';
import { readDetails } from '../../cloud/details.ts';
import { poolNetworks } from '../../cloud/pool-networks.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Network, Pool } from '../../model/template.ts';
import { readPoolSettings } from './settings.ts';

const layoutSchema = z.object({
  pool: z.string(),
  /** Null stands for a name drawn from the cluster's key. */
  keyName: z.string().nullable(),
  securityGroups: z.array(z.string()),
  /** Where its floating addresses come from, if it has any. */
  floatingNetwork: z.string().nullable(),
  /** Null if it boots from its flavor's own disk. */
  bootVolumeGb: z.int().nullable(),
  /** Of a pool with `zones`: the one that a batch with no zone goes to. */
  home: z.string().optional(),
});
export type PoolDetails = z.infer<typeof layoutSchema>;

const joinedSchema = z.object({ id: z.string(), hasPortSecurity: z.boolean(), isExternal: z.boolean() });
export type Joined = z.infer<typeof joinedSchema>;

const detailsSchema = z.object({
  /** A node's type is its flavor's name. */
  flavors: z.array(z.object({ id: z.string(), name: z.string() })),
  /** One for each entry of `network.existing`. Empty if the cluster has its own. */
  joined: z.array(joinedSchema),
  /** The external network of the cluster's own router, if it needs one. */
  gateway: z.string().nullable(),
  pools: z.array(layoutSchema),
});

/** What `resolve` settled, kept in the cluster's record so that every later process makes the same calls. */
export type Details = z.infer<typeof detailsSchema>;

export function detailsOf(cluster: Cluster): Details {
  return readDetails(cluster, detailsSchema, 'OpenStack');
}

/** Null if Nova chooses. */
export function homeOf(cluster: Cluster, name: string): string | null {
  const pool = cluster.template.pools.find((it) => it.name === name);
  if (pool?.zones === undefined) return pool?.zone ?? null;
  return detailsOf(cluster).pools.find((it) => it.pool === name)?.home ?? null;
}

/** Those of `joined` that a pool's nodes have interfaces in, in order. */
export function shareOfNetworks(pool: Pool, network: Network, joined: readonly Joined[]): Joined[] {
  const names = network.kind === 'existing' ? network.ids : [];
  return poolNetworks(readPoolSettings(pool).networks, network).flatMap((name) => joined[names.indexOf(name)] ?? []);
}

export function joinedBy(cluster: Cluster, name: string): Joined[] {
  const pool = cluster.template.pools.find((it) => it.name === name);
  return pool ? shareOfNetworks(pool, cluster.template.network, detailsOf(cluster).joined) : [];
}
