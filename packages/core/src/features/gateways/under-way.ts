import type { Cluster } from '../../model/cluster.ts';
import type { StampedEntry } from '../../model/journal.ts';
import type { Step } from '../../model/plan.ts';
import type { Store } from '../../store/store.ts';
import { startsGateway } from './plan/link.ts';

// A hub and its clients are often powered on together, and then each must allow for the others' gateways being on their way.

export const hubTask = 'set up tunnels';

/** The steps of a member's running operation, and what this run of it has journalled. */
async function runningOn(store: Store, { name }: Cluster): Promise<{ steps: Step[]; entries: StampedEntry[] }> {
  const id = (await store.clusters.inspect(name))?.record?.lastOperation;
  if (!id || !(await store.isRunning(id))) return { steps: [], entries: [] };
  const entries = await store.entriesOf(id);
  const start = entries.findLastIndex(({ type }) => type === 'started');
  return { steps: (await store.plans.get(id))?.stages.flat() ?? [], entries: entries.slice(start + 1) };
}

/** Whether a hub's own operation is starting its gateway, and has yet to set it up. */
export async function isStarting(store: Store, hub: Cluster): Promise<boolean> {
  const { steps, entries } = await runningOn(store, hub);
  const hasEnded = entries.some(
    (entry) => entry.type === 'progress' && entry.task.name === hubTask && entry.task.done + entry.task.failed > 0,
  );
  return steps.some(startsGateway) && steps.some((step) => step.kind === 'link' && step.tunnels) && !hasEnded;
}

/** Whether a client's own operation has its turn at the hub still to come. It routes only during that turn. */
export async function willCatchUp(store: Store, client: Cluster): Promise<boolean> {
  const { steps, entries } = await runningOn(store, client);
  const hasRouted = entries.some((entry) => entry.type === 'intent' && entry.call.action === 'route');
  return steps.some(startsGateway) && steps.some((step) => step.kind === 'link' && step.tunnels) && !hasRouted;
}
