import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../model/cluster.ts';
import type { Inventory } from '../../model/inventory.ts';
import type { Plan } from '../../model/plan.ts';
import { type ClusterView, viewCluster } from '../../model/view.ts';

// The store returns the same object for a record until it changes.
const latest = new WeakMap<Cluster, { inventory: Inventory; view: ClusterView }>();

/** As `viewCluster`, but a cluster at rest keeps its view, which spares making its nodes anew at each listing. */
export function cachedView(cluster: Cluster, inventory: Inventory, running: Plan | null): ClusterView {
  if (running) return viewCluster(cluster, inventory, running);
  const own = { ...inventory, machines: inventory.machines.filter(({ clusterId }) => clusterId === cluster.id) };
  const known = latest.get(cluster);
  if (known && isSameInventory(known.inventory, own)) return known.view;
  const view = viewCluster(cluster, own, null);
  latest.set(cluster, { inventory: own, view });
  return view;
}

function isSameInventory(a: Inventory, b: Inventory): boolean {
  return (
    a.machines.length === b.machines.length &&
    a.machines.every((machine, index) => hasSameFields(machine, b.machines[index])) &&
    isDeepStrictEqual([a.networks, a.volumes], [b.networks, b.volumes])
  );
}

/** Several times as fast as `isDeepStrictEqual` on an object whose fields are nearly all plain values. */
function hasSameFields<T extends object>(a: T, b: T | undefined): boolean {
  if (!b) return false;
  for (const key in a) if (a[key] !== b[key] && !isDeepStrictEqual(a[key], b[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}
