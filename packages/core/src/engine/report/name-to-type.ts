import type { Plan } from '../../model/plan.ts';

/** What the dashboard and Slack have typed before they go ahead, if anything. */
export function nameToType(plans: readonly Plan[]): string | undefined {
  return plans.map((plan) => plan.nameToType ?? (plan.destroys ? plan.cluster.name : undefined)).find(Boolean);
}
