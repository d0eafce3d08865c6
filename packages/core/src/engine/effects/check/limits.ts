import type { Consent } from '../../../model/effects.ts';
import type { Machine } from '../../../model/inventory.ts';
import type { Estimate } from '../../../model/money.ts';
import type { Plan } from '../../../model/plan.ts';
import type { Lease } from '../../../model/policy.ts';

/** What a plan's effects are held to, and what a refusal needs to say what to do. */
export interface CheckLimits {
  plan: Pick<Plan, 'command' | 'cluster' | 'destroys' | 'consent' | 'origin' | 'scope'>;
  /** The plan makes its cluster. */
  isNew: boolean;
  consent: Consent;
  /** As it is before the plan. */
  lease: Lease | null;
  /** The fingerprints of the admins' keys that the cluster has had, and has no longer. */
  revokedKeys: readonly string[];
  /** This month, if the cluster has a monthly budget. */
  spent: Estimate;
  /** The login node and the file server, which a spent budget still lets be powered on. */
  essential: string[];
  /** The cluster's, as they are before the plan. */
  machines: readonly Machine[];
  whyUnpriced: string[];
  /** Why a scheduler did not answer. */
  whyNoJobs: string | null;
  /** By name. Asked only of the pools that `mustBeUndrained` gives nodes of. */
  drainedByPeople: ReadonlySet<string>;
}
