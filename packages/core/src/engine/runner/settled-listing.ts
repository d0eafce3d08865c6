import type { NodeRef } from '../../model/cluster.ts';
import type { Machine } from '../../model/inventory.ts';
import { nodeName } from '../../model/names.ts';
import { machinesByName } from '../../model/node.ts';
import type { Run } from './run.ts';

/** A listing from which a node's absence can be believed, since no earlier launch is unsettled. */
export async function settledListing(run: Run): Promise<Machine[]> {
  await run.settleEarlier();
  return run.poller.current();
}

/** The wanted nodes of these pools that have no working machine, such as one that was deleted from outside meanwhile. */
export async function lostNodes(run: Run, pools: readonly string[]): Promise<NodeRef[]> {
  const wanted = run.cluster.wanted.filter(({ pool, off }) => pools.includes(pool) && !off);
  for (let first = true, since = run.clock.now(); wanted.length > 0; first = false) {
    const machines = await (first ? run.poller.current() : run.poller.next());
    const named = machinesByName(machines);
    const lost = wanted.filter(({ pool, number }) =>
      ['failed', 'deleting', undefined].includes(named.get(nodeName(pool, number))?.state),
    );
    if (lost.length === 0) break;
    // One that the listing does not mention at all may only be lagging.
    const mentioned = new Set(machines.map(({ pool, number }) => nodeName(pool, number)));
    if (
      lost.every(({ pool, number }) => mentioned.has(nodeName(pool, number))) ||
      run.clock.now() - since >= run.provider.traits.lagMs
    )
      return lost;
  }
  return [];
}
