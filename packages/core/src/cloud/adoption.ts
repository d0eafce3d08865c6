import type { Cluster, NodeRef } from '../model/cluster.ts';
import type { Machine } from '../model/inventory.ts';
import type { Template } from '../model/template.ts';
import type { NetworkWatch } from './contract.ts';

/** Takes over machines that ElastiCluster started. All throw a `MusterError` of a cloud's kind. */
export interface Adoption {
  /** Whether ids are serial numbers, which every other installation has too. Such a machine keeps its addresses. */
  serialIds?: boolean;
  /**
   * The machines that exist among these, whoever owns them, by the id that was asked for. `clusterId` is empty for one
   * that carries no cluster's tag. An id is as ElastiCluster recorded it, and a list of parts is joined with `/`.
   */
  find(ids: readonly string[]): Promise<Map<string, Machine>>;
  /**
   * The template under which new nodes reach these machines, on a cloud where ElastiCluster made the network that the
   * config does not name. It changes nothing. The ids are `Machine.id`, and the notes are for the plan.
   */
  joinNetworkOf?(template: Template, ids: readonly string[]): Promise<{ template: Template; notes: string[] }>;
  /**
   * Tags a machine as this node, with no restart, and waits until the cloud has taken that. From then on it is listed,
   * powered and removed like any other. Safe to repeat. Throws `conflict` if it carries another cluster's tag.
   */
  adopt(cluster: Cluster, node: NodeRef & { id: string }, watch: NetworkWatch): Promise<void>;
}
