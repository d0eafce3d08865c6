import type { NodeRef } from '../../model/cluster.ts';
import type { Failure } from '../../model/journal.ts';
import { refOf } from '../../model/names.ts';
import type { Run } from './run.ts';

export interface Goal {
  /** The task's name in progress displays, such as `start compute`. */
  name: string;
  /** Completes "3 of 20 …", as in `compute nodes did not start`. */
  shortfall: string;
  total: number;
  /** How many may fail before the whole operation has. Null if that depends on whether anything else succeeded. */
  tolerated: number | null;
  /** How to go on after a failure, if `resume` is not the best way. */
  advice?: string;
}

/** Counts a step's nodes as they succeed and fail, and journals the counts when they change. */
export class ProgressCounter {
  readonly goal: Goal;
  readonly failures: Failure[] = [];
  done = 0;
  failed = 0;
  readonly #record: Run['record'];
  readonly #unwritten = new Map<string, NodeRef[]>();
  #written = -1;

  constructor(goal: Goal, record: Run['record']) {
    this.goal = goal;
    this.#record = record;
    this.flush();
  }

  succeed(): void {
    this.done++;
  }

  fail(node: NodeRef, message: string): void {
    this.failed++;
    const nodes = this.#unwritten.get(message) ?? [];
    nodes.push(refOf(node));
    this.#unwritten.set(message, nodes);
  }

  flush(): void {
    for (const [message, nodes] of this.#unwritten) {
      this.failures.push({ nodes, message });
      this.#record({ type: 'failure', failure: { nodes, message } });
    }
    this.#unwritten.clear();
    const { done, failed, goal } = this;
    if (done + failed === this.#written) return;
    this.#written = done + failed;
    this.#record({ type: 'progress', task: { name: goal.name, done, failed, total: goal.total } });
  }
}
