import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../model/cluster.ts';
import type { Inventory } from '../../model/inventory.ts';
import type { Plan } from '../../model/plan.ts';
import { isSameListing } from '../../model/same-listing.ts';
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
  return isSameListing(a.machines, b.machines) && isDeepStrictEqual([a.networks, a.volumes], [b.networks, b.volumes]);
}
