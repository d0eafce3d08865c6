import pLimit, { type LimitFunction } from 'p-limit';
import type { Run } from './run.ts';

const turns = new WeakMap<Run, LimitFunction>();

/** Steps run side by side, so those that work out a new resolution from the present one, and record it, take turns. */
export function inResolutionTurn<T>(run: Run, work: () => Promise<T>): Promise<T> {
  const turn = turns.get(run) ?? pLimit(1);
  turns.set(run, turn);
  return turn(work);
}
