import { formatRequest } from '../../../engine/commands/request.ts';
import type { Notice, PolicyName } from '../../../model/policy.ts';
import type { ChangeRequest } from '../../../model/request.ts';
import type { Settled } from './memory.ts';

/** An ordinary command that a policy wants run, such as `power off lab`, and why, as a sentence. */
export interface Order {
  policy: PolicyName;
  request: ChangeRequest;
  /** The request as text, for people. */
  command: string;
  reason: string;
  /** The scheduled changes that it makes. */
  settles?: Settled | undefined;
  /** What is given in its place, once for each time that it fails. */
  fallback?: Order;
  isFallback?: true;
}

/** What one policy makes of a moment. */
export interface PolicyDecision {
  order: Order | null;
  notices: Notice[];
}

export function orderFor(policy: PolicyName, request: ChangeRequest, reason: string): Order {
  return { policy, request, command: formatRequest(request), reason };
}
