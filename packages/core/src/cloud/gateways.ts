import type { Cluster } from '../model/cluster.ts';
import type { NetworkWatch } from './contract.ts';
import type { Tunnels } from './wireguard/contract.ts';

/**
 * The capability to make a node its cluster's router. For a hub, `prepare` also reserves a public address, and
 * `tearDown` deletes that and all that `route` made. Every call throws a `MusterError`.
 */
export interface Gateways {
  /** The most ranges that one cluster can route. */
  readonly mostRanges: number;
  /**
   * Brings the cloud to this, and waits: the machine may forward others' packets; every subnet sends exactly `ranges`
   * to it; and every node lets in traffic from them. A hub's machine also gets the reserved address, and it alone has
   * the tunnels' UDP port open. The machine may be stopped, or may have replaced another. Routes and rules that Muster
   * did not make are left alone, and a range that stays is never interrupted. Safe to repeat after a crash at any point.
   */
  route(cluster: Cluster, machineId: string, ranges: readonly string[], watch: NetworkWatch): Promise<Routing>;
  /** What the cloud has now. Changes nothing. */
  inspect(cluster: Cluster, machineId: string): Promise<Routing>;
  /** Of a simulated cloud, whose machines must never be dialled. */
  simulate?(cluster: Cluster, machineId: string): Tunnels;
}

export interface Routing {
  forwards: boolean;
  /** Those that every subnet sends to this machine, and that the nodes let in. Sorted as text. */
  ranges: string[];
  /** A hub's reserved address, if this machine has it and its port is open. */
  address: string | null;
}
