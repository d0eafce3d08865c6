import type { PolicyName } from '../../../model/policy.ts';
import type { Settled } from './memory.ts';

/** An ordinary command that a policy wants run, such as `power off lab`, and why, as a sentence. */
export interface Order {
  policy: PolicyName;
  command: string;
  reason: string;
  /** The scheduled changes that it makes. */
  settles?: Settled | undefined;
  /** What is given in its place, once for each time that it fails. */
  fallback?: Order;
  isFallback?: true;
}

/** Something that people should know, for as long as it holds. `key` stays the same meanwhile, so it is told once. */
export interface Notice {
  key: string;
  /** `lease` is one that is about to end, and `overdue` one that has. `trouble` is a policy that cannot do its work. */
  kind: 'lease' | 'overdue' | 'budget' | 'trouble';
  text: string;
}

/** What one policy makes of a moment. */
export interface PolicyDecision {
  order: Order | null;
  notices: Notice[];
}
