import type { Cluster } from '../../../model/cluster.ts';
import type { Permission } from '../../../model/config.ts';
import type { Estimate, Money } from '../../../model/money.ts';
import type { Plan } from '../../../model/plan.ts';
import type { Lease } from '../../../model/policy.ts';

export interface PricedMachine {
  cloud: string;
  type: string;
  price: Money | null;
}

/** Hourly rates in the worst case, once the plan is applied and policies have started all that they may. */
export interface MemberSpending {
  /** Of the cluster being changed. */
  here: Estimate;
  /** Of the other clusters that the member created, and of their nodes in the rest. */
  elsewhere: Estimate;
  machines: PricedMachine[];
  otherMachines: PricedMachine[];
  whyUnpriced: string[];
}

/** What a member's rules are held against, beside a plan's effects. */
export interface RightsFacts {
  plan: Plan;
  resume: boolean;
  /** The command's own right. */
  permission: Permission;
  /** The record and the lease as they are before the plan. */
  present: Cluster | null;
  lease: Lease | null;
  /** Null if no rule has `max_hourly`, or the plan raises no rate. */
  spending: MemberSpending | null;
  /** The names of what the plan creates that can have no price. */
  unpricedResources: string[];
}

/** How a plan goes beyond a limit of one rule. Of several rules, that with the highest `limit` is told of. */
export interface Excess {
  limit: number;
  message: string;
}
