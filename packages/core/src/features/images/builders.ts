import { findCluster } from '../../engine/commands/lookup.ts';
import { propose } from '../../engine/plan/propose.ts';
import type { Session } from '../../engine/session.ts';
import { startOperation } from '../../engine/start.ts';
import type { Store } from '../../store/store.ts';
import { planDestroy } from '../clusters/plan/destroy.ts';

/** The names of the builders that no operation is at work on. */
export function abandonedBuilders(store: Store): string[] {
  return store.clusters.keys().filter((name) => {
    const record = name.startsWith('image-') ? store.clusters.inspect(name)?.record : null;
    return record?.builds !== undefined && !(record.lastOperation !== null && store.isRunning(record.lastOperation));
  });
}

/** Starts an ordinary `destroy`, and returns its id. It is stale if a resumed build has got in between. */
export async function removeBuilder(session: Session, name: string): Promise<string> {
  const proposal = await propose(session, findCluster(session, name), `destroy ${name}`, planDestroy);
  await startOperation(session, proposal);
  return proposal.plan.id;
}
