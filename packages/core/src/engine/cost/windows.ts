import type { Cluster } from '../../model/cluster.ts';
import type { Machine } from '../../model/inventory.ts';
import { definitionOf } from '../../providers/registry.ts';

/** The pools whose new nodes run Windows. An older record may not say, and then the nodes that a pool has tell. */
export function windowsPoolsOf(cluster: Cluster, machines: readonly Machine[]): Set<string> {
  const { cloud, resolution, template, earlier = [] } = cluster;
  const ofOtherImages = new Set(
    earlier.flatMap(({ pool, ids }) =>
      template.pools.some(({ name, image }) => name === pool.name && image === pool.image) ? [] : ids,
    ),
  );
  return new Set([
    ...resolution.pools.flatMap(({ name, windows }) => (windows ? name : [])),
    ...(definitionOf(cloud.provider).billing?.windowsPools?.(resolution) ?? []),
    ...machines.filter((machine) => machine.windows && !ofOtherImages.has(machine.id)).map(({ pool }) => pool),
  ]);
}
