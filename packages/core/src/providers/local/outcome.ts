import type { Outcome } from '../../cloud/contract.ts';
import { outcomeOfError } from '../../cloud/http/errors.ts';
import type { LocalHost } from './host.ts';

/** For a call on one machine, which must not throw. `goal` completes "Could not". */
export function outcomeOf(host: LocalHost, goal: string, call: Promise<Outcome>): Promise<Outcome> {
  return host.attempt(goal, call).catch(outcomeOfError);
}
