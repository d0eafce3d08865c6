import type { Session } from '../../engine/session.ts';
import type { Cluster } from '../../model/cluster.ts';

/** A cluster that is used only through the cloud's API may be unreachable over SSH, so Muster does not try. */
export function usesSsh({ store }: Session, { id, template, readiness, adoptedFrom }: Cluster): boolean {
  const wasEntered = readiness !== undefined || store.hostKeys.list('.known_hosts').includes(id);
  return wasEntered || adoptedFrom !== undefined || template.pools.some(({ userData }) => userData !== null);
}
