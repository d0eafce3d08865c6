import { MusterError } from '../../../base/errors.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { formatNodes, placeOf } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import { isOutsideZones } from '../../../model/placement.ts';
import { isScratch } from '../../../model/volume.ts';

/** Those of the `chosen` nodes that an edit has left in the wrong zone, so that a rebuild cannot keep their addresses. */
export function nodesToMove(facts: Facts, nodes: readonly Node[], chosen: readonly Node[], batchSize: number): Node[] {
  const { cluster, inventory } = facts;
  const moving = cluster.template.pools.flatMap((pool) => {
    const placed = ({ pool: name, zone }: Node): boolean => name === pool.name && zone !== null;
    const [all, meant] = [nodes.filter(placed), chosen.filter(placed)];
    const outside = meant.filter(({ zone }) => isOutsideZones(pool, zone));
    if (!pool.fabric || pool.zone !== null) return outside;
    if (new Set(all.map(({ zone }) => zone)).size > 1) return meant;
    if (outside.length === 0 || (outside.length === all.length && batchSize >= all.length)) return outside;
    throw new MusterError(
      'refused',
      `${cluster.name}: ${pool.name} has \`fabric\`, so it moves to its new zones only as a whole. Run \`muster rebuild ${cluster.name}/${pool.name} --batch ${all.length}\`.`,
    );
  });

  const fixed = new Set(cluster.wanted.filter(({ ip }) => ip !== undefined).map(placeOf));
  const holders = new Set(
    inventory.volumes?.flatMap((volume) => (isScratch(volume, cluster, inventory.machines) ? [] : volume.machineId)),
  );
  const tied = moving.filter((node) => fixed.has(placeOf(node)) || (node.id !== null && holders.has(node.id)));
  if (tied.length === 0) return moving;
  throw new MusterError(
    'refused',
    `${cluster.name}: a rebuild would move ${formatNodes(tied)} to another zone, where a volume or a fixed address cannot follow. ` +
      "Undo the edit of the pool's `zones` or `fabric`, or remove those nodes and add others.",
  );
}
