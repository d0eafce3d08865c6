import { type ChildProcess, fork } from 'node:child_process';
import type { Counts } from './counts.ts';

export interface Batch {
  runs: number;
  firstSeed: number;
  /** Plays only the seeds that have no features, or only the others. */
  plain?: boolean;
  /** The name of the one to turn on, of those that were bundled. */
  sabotage?: string;
  /** A pattern. The batch ends at the first failure whose cause matches. */
  until?: string;
}

export interface Failure {
  seed: number;
  cause: string;
  story: string;
}

export interface Findings {
  counts: Counts;
  failures: Failure[];
  lastStory: string;
}

export function describeFailure({ seed, cause, story }: Failure): string {
  return `Seed ${seed}: ${cause}\n${story}\nRepeat it with: npm run simulate -- 1 ${seed}`;
}

/** A process that runs the bundle, one batch at a time. */
export class Simulator {
  readonly #child: ChildProcess;

  constructor(script: string) {
    this.#child = fork(script, { execArgv: ['--min-semi-space-size=32', '--max-semi-space-size=64'] });
  }

  play(batch: Batch): Promise<Findings> {
    return new Promise((resolve, reject) => {
      const died = (code: number) =>
        reject(new Error(`The simulation exited with ${code} in ${JSON.stringify(batch)}.`));
      this.#child.once('exit', died).once('message', (findings: Findings) => {
        this.#child.off('exit', died);
        resolve(findings);
      });
      this.#child.send(batch);
    });
  }

  close(): void {
    if (this.#child.connected) this.#child.disconnect();
  }
}
