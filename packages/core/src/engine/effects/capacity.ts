import { forecast, temporaryItems } from '../cost/forecast.ts';
import type { Session } from '../session.ts';
import type { Situation } from './plan-state.ts';

/** Refuses a plan that needs more than its cloud has, where the cloud can tell beforehand. */
export async function requireCapacity({ clouds }: Session, situation: Situation): Promise<void> {
  const { hooks, plan, present, inventory } = situation;
  const provider = await clouds.open(plan.cluster.cloud);
  if (!provider.checkCapacity) return;
  const { change } = forecast(hooks, plan, present ?? plan.cluster, inventory);
  await provider.checkCapacity([...change.items, ...temporaryItems(hooks, plan)]);
}
