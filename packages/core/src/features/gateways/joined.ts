import type { Cluster } from '../../model/cluster.ts';
import { gatewayPool } from '../../model/gateway.ts';
import type { Node } from '../../model/node.ts';
import { gatewayOf } from '../../model/template.ts';

export function gatewayNode(nodes: readonly Node[]): Node | undefined {
  return nodes.find(({ pool, stray }) => pool === gatewayPool && !stray);
}

/** Null if it is joined, or has no gateway. */
export function whyUnjoined({ template, link, adoptedFrom }: Cluster, nodes: readonly Node[]): string | null {
  const gateway = gatewayOf(template);
  if (!gateway || (link?.joined && link.machineId === gatewayNode(nodes)?.id)) return null;
  if (adoptedFrom && !link) return 'its gateway has not been checked';
  return gateway.role === 'hub' ? 'its tunnels are not up to date' : `not joined to ${gateway.hub}`;
}
