import type { Draft } from '../../model/plan.ts';
import { sharedDataOf, volumeHolding } from '../../model/shared-data.ts';
import type { Facts } from './facts.ts';

/** An edit of groups moves no data, so the record remembers which root disks still have it. */
export function withFormerServers(draft: Draft, { cluster: before, inventory }: Facts): Draft {
  const { cluster } = draft;
  if (cluster.template === before.template) return draft;
  const added = before.template.pools.flatMap((pool) => {
    const kept = sharedDataOf(cluster.template, pool.name);
    const held = sharedDataOf(before.template, pool.name)
      .filter((data) => !kept.includes(data) && volumeHolding(pool, data.path) === null)
      .map(({ name }) => name);
    const machines = held.length > 0 ? inventory.machines.filter((machine) => machine.pool === pool.name) : [];
    return machines.map(({ id }) => ({ id, held }));
  });
  if (added.length === 0) return draft;
  return { ...draft, cluster: { ...cluster, formerServers: [...(cluster.formerServers ?? []), ...added] } };
}
