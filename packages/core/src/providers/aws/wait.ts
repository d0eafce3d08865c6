import type { NetworkWatch } from '../../cloud/contract.ts';
import { pollUntil } from '../../cloud/poll.ts';
import type { AwsSession } from './session.ts';

/** Work that takes a while, with its progress reporter and abort signal. */
export interface AwsJob extends AwsSession {
  watch: NetworkWatch;
}

/** `goal` completes "Could not". */
export type RunJob = <T>(goal: string, watch: NetworkWatch, work: (job: AwsJob) => Promise<T>) => Promise<T>;

export function jobRunner(session: AwsSession): RunJob {
  return (goal, watch, work) => session.attempt(goal, work({ ...session, watch }), watch);
}

/** `awaited` completes "Timed out waiting for". */
export function until<T>(
  { clock, watch }: AwsJob,
  awaited: string,
  look: () => Promise<T | undefined | false>,
  minutes = 10,
): Promise<T> {
  return pollUntil({ clock, signal: watch.signal, awaited, limitMs: minutes * 60_000 }, look);
}
