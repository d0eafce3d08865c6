import type { Cluster, Resolution } from '../model/cluster.ts';
import type { ZoneOffer } from '../model/placement.ts';
import type { NetworkWatch } from './contract.ts';

/**
 * The capability to start a pool's nodes in other zones than the one that `resolve` gave it. Nothing here is needed
 * for a launch whose batch names no zone.
 */
export interface Zoning {
  /** Where a batch with no zone goes, read from the record alone. Null if the cloud chooses. */
  homeOf(cluster: Cluster, pool: string): string | null;
  /**
   * Each zone that offers any of the pool's types and that the cluster's network can reach, or be made to. A pool's
   * `zones` come in their own order, and no other with them. Otherwise its home comes first. It changes nothing.
   */
  offers(cluster: Cluster, pool: string): Promise<ZoneOffer[]>;
  /**
   * Makes what the pool's nodes need in that zone, such as a subnet, and waits. Safe to repeat, also after a crash that
   * lost the result. The caller records the result, and makes one such call at a time for a cluster. `isMove` makes the
   * zone the pool's home. Throws `capacity` if the network has no room there.
   */
  open(cluster: Cluster, request: ZoneRequest, watch: NetworkWatch): Promise<Resolution>;
}

export interface ZoneRequest {
  pool: string;
  zone: string;
  isMove: boolean;
}
