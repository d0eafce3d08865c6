import { closeSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { stale } from '../apply/stale.ts';
import { withCurrentCloud } from '../cloud/clouds.ts';
import { closeLedger, noteUsage } from '../cost/ledger/ledger.ts';
import { amidSameMembers } from '../gateways/admission.ts';
import type { Amendment } from '../model/amendment.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Inventory } from '../model/inventory.ts';
import { nodesSighted, sightings } from '../model/sighting.ts';
import type { Session } from '../session.ts';
import { requireUnused } from '../stacks/uses.ts';
import { scrubPlans } from '../store/scrub.ts';
import { recordedNames } from '../watch/unadopted.ts';

/** Keeps an amendment for `apply`. */
export function saveAmendment({ store }: Session, amendment: Amendment): void {
  store.amendments.put(amendment.id, amendment);
}

/** Replaces or drops a record under its cluster's lock, if the plan still holds. Returns what to tell the user. */
export async function amend(session: Session, amendment: Amendment): Promise<string> {
  const { store, actor, clock } = session;
  const { id, command, name, after, result } = amendment;
  // The cloud is asked first, so that the lock is held for no longer than the write.
  const cluster = after && withCurrentCloud(after, session.config().clouds);
  const [listedAt, inventory] = [clock.now(), cluster && (await session.clouds.inventory(cluster))];
  if (cluster && inventory && !isAsListed(cluster, inventory)) throw changed(amendment);
  const lockFd = await store.lockCluster(name, { actor, command, operation: id, since: clock.now() });
  try {
    requireUnchanged(session, amendment);
    const before = store.clusters.inspect(name)?.record;
    const aside = before === null ? store.clusters.setAside(name) : null;
    await amidSameMembers(session, before ?? after, async () => {
      if (after) return store.clusters.put(name, after);
      if (before) requireUnused(session, before);
      store.clusters.delete(name);
      closeLedger(session, before ?? { name }, 'forgotten');
      if (before) store.leases.delete(before.id);
      scrubPlans(store, before ?? { name });
    });
    if (cluster && inventory) noteUsage(session, cluster, inventory, listedAt);
    store.amendments.delete(id);
    return aside === null ? result : `${result}\nThe damaged record is kept as ${aside}.`;
  } finally {
    closeSync(lockFd);
  }
}

export function requireUnchanged({ store }: Session, amendment: Amendment): void {
  const { name, before, after } = amendment;
  const digest = store.clusters.inspect(name)?.digest ?? null;
  if (digest !== before || (after && recordedNames(store).has(after.id))) throw changed(amendment);
}

function isAsListed(cluster: Cluster, inventory: Inventory): boolean {
  const sighting = sightings(inventory, new Set()).find(({ id }) => id === cluster.id);
  return !!sighting && isDeepStrictEqual(nodesSighted(sighting.machines, cluster), cluster.wanted);
}

function changed(amendment: Amendment): Error {
  return stale(amendment, `Plan ${amendment.id} is stale: ${amendment.name} has changed since it was made.`);
}
