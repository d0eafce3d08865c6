import { messageOf } from '../../../base/errors.ts';
import type { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { rangeOf } from '../../../model/link.ts';
import { departures, hubOf, membersOf } from '../members.ts';
import { HubTunnelSync } from './hub-tunnel-sync.ts';
import { countSynced, syncClients } from './sync-clients.ts';

/** Notes the departure before anything else, since the cluster's record is being deleted beside it. */
export async function unlink(run: Run): Promise<ProgressCounter[]> {
  const { cluster, store, signal } = run;
  const hub = await hubOf(store, cluster);
  const warn = (message: string): [] => {
    run.record({ type: 'warning', message });
    run.epilogue.set('link', message);
    return [];
  };
  if (!hub)
    return warn(
      `Its hub is not in this store. In the store that has the hub, run \`muster vpn rm HUB ${cluster.name}\`.`,
    );
  if (hub.id === cluster.id) {
    for (const id of (await membersOf(store, hub)).departed.keys()) await departures(store).delete(id);
    return [];
  }
  await departures(store).put(cluster.id, { hubId: hub.id, range: rangeOf(cluster) });
  const wasWired = cluster.link?.publicKey !== undefined || cluster.adoptedFrom !== undefined;
  try {
    return await HubTunnelSync.hold(run, async (sync) => {
      const state = await (wasWired ? sync.wireHub() : sync.routeHub());
      return countSynced(run, await syncClients(run, 'shared', sync, state), state);
    });
  } catch (error) {
    signal.throwIfAborted();
    return warn(
      `The hub ${hub.name} could not be updated, and may still list ${cluster.name}: ${messageOf(error)}\n` +
        `\`muster up ${hub.name}\` removes it, as does powering the hub on.`,
    );
  }
}
