import type { Cluster } from '../../model/cluster.ts';
import { single, type Vector } from './xml.ts';

/** Anyone can write these on things of their own, so they count only on what the user owns. */
export const ownerShape = { MUSTER_CLUSTER: single, MUSTER_CLUSTER_NAME: single };

export function ownerAttributes({ id, name }: Cluster): Vector {
  return { MUSTER_CLUSTER: id, MUSTER_CLUSTER_NAME: name };
}
