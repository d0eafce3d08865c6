import { MusterError, toFault } from '../../base/errors.ts';
import type { Outcome } from '../../cloud/contract.ts';
import type { LocalHost } from './host.ts';

/** For a call on one machine, which must not throw. `goal` completes "Could not". */
export function outcomeOf(host: LocalHost, goal: string, call: Promise<Outcome>): Promise<Outcome> {
  return host.attempt(goal, call).catch((error: unknown) => ({
    status: error instanceof MusterError ? 'rejected' : 'unknown',
    fault: toFault(error),
  }));
}
