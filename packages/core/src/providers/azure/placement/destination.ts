import type { Batch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { type Market, marketsOf } from '../../../model/placement.ts';
import { noZone, homeOf } from './zoning.ts';

/** Where a batch's VMs are to come from. */
export interface Destination {
  /** Null for regional VMs. */
  zone: string | null;
  market: Market | undefined;
  /** The id of the capacity reservation group, in the reserved market alone. */
  reservation: string | undefined;
}

export function destinationOf(cluster: Cluster, batch: Batch): Destination {
  const pool = cluster.template.pools.find(({ name }) => name === batch.pool);
  const market = batch.market ?? (pool && marketsOf(pool)[0]);
  // A node that follows a regional volume is asked for in that volume's zone.
  const zone = batch.zone === noZone ? null : (batch.zone ?? homeOf(cluster, batch.pool));
  return { zone, market, reservation: market === 'reserved' ? pool?.reservation : undefined };
}
