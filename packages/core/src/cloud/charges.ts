import type { Cluster } from '../model/cluster.ts';
import type { Cloud, Pool } from '../model/template.ts';

/** What a cloud charges for, besides running machines, their disks and volumes, and a hub's address. */
export interface Charges {
  /** It charges for nothing at all. */
  none?: true;
  /** Whether `power off` leaves a machine on the bill. One of a stack has no pool. */
  billsStopped(cloud: Cloud, pool: Pool | undefined): boolean;
  /** The line of a cloud's config with which `power off` takes a machine off the bill, if that is a choice. */
  unbilledStop?: string;
  /** A spot machine is billed until it is removed. */
  spotCannotStop?: true;
  /** When a node's public address has a price of its own. */
  addresses: 'while running' | 'until removed' | 'never';
  /** Whether the cluster's network has a NAT gateway that is billed, as is its address. */
  billsNat(cluster: Cluster): boolean;
}

export function wantsNat({ template: { network, pools } }: Cluster): boolean {
  return network.kind === 'own' && network.nat && pools.some((pool) => !pool.publicIp);
}
